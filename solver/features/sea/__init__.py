"""The open sea: a patch of particles in a layer of ghosts, which move as the waves do.

A particle's rest position is where it would be with no waves. It drifts with the current.
"""

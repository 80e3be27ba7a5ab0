"""The process that simulates and writes frames, and the ways to start one or many."""

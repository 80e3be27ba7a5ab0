"""What follows from a scene before it runs: its checks, its solver units and the particle arrays.
Nothing here is compiled.
"""

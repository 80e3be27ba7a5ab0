"""What follows from a scene before it runs: its checks, solver units and waves; and the particle
arrays. Nothing here is compiled.
"""

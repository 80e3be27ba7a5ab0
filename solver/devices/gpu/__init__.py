"""The GPU back end: DFSPH and PBF in WGSL, on wgpu."""

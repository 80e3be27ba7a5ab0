"""The SPH kernel and the neighbour search, for the CPU back end, the sampler and the mesher."""

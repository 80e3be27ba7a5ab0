"""What drives a back end, on the host: the first fill, the time step, and the features' drivers."""

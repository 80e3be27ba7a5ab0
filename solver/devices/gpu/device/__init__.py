"""Running WGSL: adapters, linking a kernel, its buffers, and the queue."""

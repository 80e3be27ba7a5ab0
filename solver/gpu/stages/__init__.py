"""The host's side of each stage of a step: which kernels run, and with what."""

"""Moving the solids, on the host: animation, and rigid bodies under the liquid's impulses."""

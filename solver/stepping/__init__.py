"""What drives a back end, on the host: the first fill, settling, the time step, inflows, outflows
and force fields.
"""

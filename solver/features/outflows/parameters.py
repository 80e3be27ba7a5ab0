"""The numerical parameters of outflows."""

# An outflow's least reach. Derived: it takes the particles that rest on it.
OUTFLOW_REACH = 0.7

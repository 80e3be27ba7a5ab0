"""This folder's numerical parameters, in the form that `definitions/parameters.py` describes."""

# An outflow's least reach. Derived: it takes the particles that rest on it.
OUTFLOW_REACH = 0.7

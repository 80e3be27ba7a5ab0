"""The three ways to find the pressure: DFSPH, WCSPH and PBF. Each gives the pipeline stages."""

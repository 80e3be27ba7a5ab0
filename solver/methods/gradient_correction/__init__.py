"""The explicit kernel gradient correction that WCSPH and PBF share."""

"""The drops that lone particles become, which overlap nothing."""

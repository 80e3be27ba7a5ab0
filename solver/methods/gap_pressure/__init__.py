"""The pressure in gaps that are too thin for a particle."""

"""Triangle meshes: spatial queries, mass properties and surface sampling."""

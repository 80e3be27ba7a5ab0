"""The wave maker, and the absorber at the tank's far end."""

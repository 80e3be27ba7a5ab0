"""Everything solid: the tank, obstacles and bodies, and how liquid meets them."""

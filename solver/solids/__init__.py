"""What each solid is, for any back end and for the mesher: its samples, BVH, animation and pose."""

"""What is made from a frame's particles: the surface and the whitewater. In solver units."""

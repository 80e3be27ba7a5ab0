"""Taking a bake's results further: a frame as a start, and a body's motion as plain keys."""

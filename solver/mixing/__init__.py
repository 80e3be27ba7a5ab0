"""What several liquids do to each other slowly: on the host, once a frame, for any back end."""

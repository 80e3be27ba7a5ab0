"""Finding, checking and testing the graphics card, outside the calling process."""

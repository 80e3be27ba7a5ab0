"""Building and changing scenes for the artist: quick set-ups, roles and joints."""

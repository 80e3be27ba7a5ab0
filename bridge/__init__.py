"""Between Blender's data and the solver's: properties, extraction, playback and keyframes."""

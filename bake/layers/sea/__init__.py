"""What an open sea makes of the layers: a surface with only its top, and a wake."""

"""Keying a bake's bodies beside the artist's own animation, and putting them back."""

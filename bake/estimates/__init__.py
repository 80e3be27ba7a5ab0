"""What a bake will hold, and the bytes that this takes. It needs no compiled code."""

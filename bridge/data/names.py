"""Naming data-blocks after the artist's objects."""

_MOST_BYTES = 63 - len(".001")  # Blender 4.5 cuts a name off at 63, and may add a number.


def suffixed(name: str, suffix: str) -> str:
    """The suffix says what Flotsam has made, so a name that is too long is cut before it."""
    return name.encode()[: _MOST_BYTES - len(suffix)].decode(errors="ignore") + suffix

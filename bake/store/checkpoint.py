"""The solver's state after a frame, as a NumPy archive that names its bake and its version."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ...solver.errors import FlotsamError
from ..formats.files import READ_PATIENCE, opened, replacing
from .job import ARCHIVE_ERRORS

CHECKPOINT = "state.npz"
# A new particle array needs no new version: `Simulation.restore` gives it its starting value.
# Any other change does, and a conversion in `load_checkpoint`.
VERSION = 2


def save_checkpoint(state: dict[str, Any], folder: Path) -> None:
    """If another program will not let go of the last one, that serves until the next frame."""
    with suppress(PermissionError), replacing(folder / CHECKPOINT, READ_PATIENCE) as file:
        np.savez(file, **state, version=VERSION, bake=folder.name)


def load_checkpoint(folder: Path) -> dict[str, Any] | None:
    """None if it is missing, damaged or another bake's."""
    try:
        with opened(folder / CHECKPOINT) as file, np.load(file) as arrays:
            state = dict(arrays)
        # Version 1 has the same arrays, but names neither itself nor its bake.
        version, bake = int(state.pop("version", 1)), str(state.pop("bake", folder.name))
        state["frame"] = np.array(int(state["frame"]))
    except ARCHIVE_ERRORS:
        return None
    if bake != folder.name:
        return None
    if version > VERSION:
        raise FlotsamError(f'A newer Flotsam began the bake in "{folder.parent}"; update this one')
    return state

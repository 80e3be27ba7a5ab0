"""The solver's state after a frame, as a NumPy archive that names its bake and its version."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ...solver.errors import FlotsamError
from ..formats.files import READ_PATIENCE, opened, replacing
from .job import ARCHIVE_ERRORS

CHECKPOINT = "state.npz"
PRE_ROLL = "pre_roll.npz"  # It holds the state on the first frame.
# A new particle array, or one that a force remembers, needs no new version: it gets its starting
# value. Any other change does, and a conversion in `load_checkpoint`.
VERSION = 2
_FROM_VERSION_1 = {
    "lightness": "inverse_mass",
    "local_spin": "inverse_inertia",
    "particle_correction": "particle_density_impulse",
    "particle_rate": "particle_step_rate",
    "particle_waited": "particle_idle_time",
    "seepage": "memory_gap_loads",
    "ticks": "steps",
    "unstirred": "memory_confinement_time",
}
_BYTES_A_SECOND = 100e6  # A slow disk or a share writes so many.
_UNBROKEN_SECONDS = 600.0  # A bake is taken to be stopped or killed about this often.


def checkpoint_interval(state: dict[str, Any]) -> float:
    """Return the seconds between checkpoints that lose the least time, by Young 1974: √(2·C·M).

    C is the time to write one, and M that between interruptions, after which the frames since the
    last checkpoint are simulated again.
    """
    size = sum(np.asarray(each).nbytes for each in state.values())
    return math.sqrt(2 * size / _BYTES_A_SECOND * _UNBROKEN_SECONDS)


def save_checkpoint(state: dict[str, Any], folder: Path, name: str = CHECKPOINT) -> None:
    """Save the state. If another program holds the old file open, that stays for now."""
    with suppress(PermissionError), replacing(folder / name, READ_PATIENCE) as file:
        np.savez(file, **state, version=VERSION, bake=folder.name)


def load_checkpoint(folder: Path, name: str = CHECKPOINT) -> dict[str, Any] | None:
    """Return the state, or None if the file is missing, damaged or another bake's."""
    try:
        with opened(folder / name) as file, np.load(file) as arrays:
            state = dict(arrays)
        # Version 1 names neither itself nor its bake.
        version = int(state.pop("version", 1))
        bake = str(state.pop("bake", folder.name))
        state["frame"] = np.array(int(state["frame"]))
    except ARCHIVE_ERRORS:
        return None
    if bake != folder.name:
        return None
    if version > VERSION:
        raise FlotsamError(f'A newer Flotsam began the bake in "{folder.parent}"; update this one')
    return {_FROM_VERSION_1.get(key, key): array for key, array in state.items()}

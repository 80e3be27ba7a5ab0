"""Deleting what Flotsam wrote in a bake's folder, and nothing else. None of it ever raises."""

import math
import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from ...solver.errors import FlotsamError
from ..cache import BAKE_NAME, INDEX, LAYER_NAME, LAYERS, WITHOUT_PARTICLES
from ..formats.files import patiently, read_json
from .blend_files import NOTES, real
from .checkpoint import CHECKPOINT, PRE_ROLL
from .job import EARLIER_JOB, JOB

DISCARDED = "discarded"  # Marks a bake whose files are to go, unless the index names it.
_DRAFT = r"\.[0-9a-f]{8}\.part"
_NAMES = map(re.escape, (JOB, CHECKPOINT, PRE_ROLL, LAYERS, NOTES, WITHOUT_PARTICLES))
_BAKE_FILE = f"({'|'.join([*_NAMES, EARLIER_JOB.pattern])})"
_FRAME_FILE = r"-?[0-9]+\.(((drops|light|all)\.)?ply|json|archive)"


def delete_files(bake: Path) -> None:
    """Delete a bake. A file that Flotsam did not write stays, and so does its folder."""
    if not _is_within(bake, bake.parent):
        return
    mark(bake)
    parts = _frame_folders(bake)
    frames = [path for part in parts for path in _files(part, f"{_FRAME_FILE}({_DRAFT})?")]
    _unlink(_files(bake.parent, re.escape(INDEX) + _DRAFT))
    is_gone = _unlink(frames + _files(bake, f"{_BAKE_FILE}({_DRAFT})?"))
    _remove_if_empty(parts)
    if is_gone:
        unmark(bake)
        _remove_if_empty([bake])


def mark(bake: Path) -> None:
    """Mark a bake before it enters or leaves the index, so that a kill cannot leave it behind."""
    if _is_within(bake, bake.parent):
        with suppress(OSError):
            (bake / DISCARDED).open("xb").close()


def unmark(bake: Path) -> None:
    _unlink([bake / DISCARDED])


def layers_in(bake: Path) -> list[str]:
    """Name all of a bake's surface and whitewater folders, in use or not."""
    return [part.name for part in _frame_folders(bake) if LAYER_NAME.fullmatch(part.name)]


def delete_layers(bake: Path, but: list[str]) -> None:
    for name in set(layers_in(bake)) - set(but):
        _unlink(_files(bake / name, f"{_FRAME_FILE}({_DRAFT})?"))
        _remove_if_empty([bake / name])


def delete_particles(bake: Path, last: int, but: Collection[int]) -> None:
    """Delete the archives up to frame `last`, with a pre-roll's, unless they were to be kept."""
    try:
        kept = max(read_json(bake / WITHOUT_PARTICLES, list), default=-math.inf)
    except (OSError, ValueError, TypeError, FlotsamError):
        return
    folders = (each for each in _frame_folders(bake) if each.name == "particles")
    for path in (path for each in folders for path in _files(each, r"-?[0-9]+\.archive")):
        is_needed = int(path.stem) in but and path.parent.parent == bake
        if kept < int(path.stem) <= last and not is_needed:
            with suppress(OSError):  # One that is held open goes with the next frame's.
                path.unlink()


def delete_drafts(bake: Path) -> None:
    """Delete the files that a killed writer left half written."""
    folders = [bake, *_frame_folders(bake)] if _is_within(bake, bake.parent) else []
    pattern = f"({_BAKE_FILE}|{_FRAME_FILE}){_DRAFT}"
    _unlink([path for folder in folders for path in _files(folder, pattern)])


def marked(cache_dir: Path) -> list[Path]:
    """List the marked bakes. An empty folder counts, as a kill next to the mark leaves one."""
    bakes = [each for each in _files(cache_dir, BAKE_NAME.pattern) if _is_within(each, cache_dir)]
    return [bake for bake in bakes if os.path.isfile(bake / DISCARDED) or _is_empty(bake)]


def _is_empty(folder: Path) -> bool:
    with suppress(OSError):
        return not os.listdir(folder)
    return False


def _is_within(path: Path, folder: Path) -> bool:
    """Rule out a symbolic link or a Windows junction, whose content may be anybody's."""
    return real(path) == real(folder) / path.relative_to(folder)


def _frame_folders(bake: Path) -> list[Path]:
    """List the folders that hold frames, each before the folder that it lies in."""
    pre_rolls = _files(bake, "pre-roll--?[0-9]+")
    parts = [part for each in pre_rolls for part in _files(each, "frames|particles")]
    parts += pre_rolls + _files(bake, f"frames|particles|{LAYER_NAME.pattern}")
    return [part for part in parts if _is_within(part, bake.parent)]


def _files(folder: Path, pattern: str) -> list[Path]:
    try:
        return [folder / name for name in os.listdir(folder) if re.fullmatch(pattern, name)]
    except OSError:
        return []


def _unlink(paths: list[Path]) -> bool:
    """Delete files, and tell whether all are gone. Those that are held open share one wait."""
    left = set(paths)

    def attempt() -> None:
        for path in list(left):
            with suppress(OSError):
                path.unlink(missing_ok=True)
                left.remove(path)
        if left:
            raise PermissionError

    with suppress(PermissionError):
        patiently(attempt)
    return not left


def _remove_if_empty(folders: list[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()

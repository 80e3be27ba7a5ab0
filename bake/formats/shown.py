"""The files that show one frame of the surface or of the whitewater.

Beside `N.ply` lie a light version for the viewport, and for the surface its drops, as points.
Blender reports an empty file as an error, so one of these that has nothing to hold gets a blank
row. Formats 1 and 2 have `N.ply` alone, whose values are not coded.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .columns import Constants, Layer
from .drops import with_drop_meshes
from .layers import DROP, SURFACE, Surface, Whitewater
from .ply import is_coded, is_whole, write_ply

_MAIN, DROPS, LIGHT = ".ply", ".drops.ply", ".light.ply"
# This has all of a frame's whitewater where a camera leaves some out, and only the worker reads it.
UNCULLED = ".all.ply"
_OF_DROPS = ("radius", "squash", "roundness")

Files = dict[str, Mapping[str, Any] | None]  # The members that each file holds, by its ending.


def endings_in(folder: Path) -> tuple[str, ...]:
    """Return how the names of a frame's files end, in a layer's folder of this format."""
    return (LIGHT, DROPS, _MAIN) if folder.name.startswith(SURFACE.name) else (LIGHT, _MAIN)


def has_frame(folder: Path, frame: int, *, by_length: bool = False) -> bool:
    """Tell whether a layer's folder has all of a frame's files, undamaged."""
    *beside, main = (folder / f"{frame}{ending}" for ending in endings_in(folder))
    if not is_whole(main, by_length=by_length):
        return False
    return not is_coded(main) or all(is_whole(each, by_length=by_length) for each in beside)


def surface_files(mesh: Surface, light: Surface | None) -> Files:
    """Cut up a mesh whose drops are its last vertices."""
    count = np.count_nonzero(mesh.kind != DROP)
    columns = SURFACE.as_stored(vars(mesh))
    drops = {name: each[count:] for name, each in columns.items()}
    body = {name: each[:count] for name, each in columns.items() if name not in _OF_DROPS}
    return {
        LIGHT: vars(with_drop_meshes(light)) if light else None,
        DROPS: drops,
        _MAIN: body | {"triangles": mesh.triangles},
    }


def whitewater_files(points: Whitewater, light: Whitewater | None) -> Files:
    return {LIGHT: vars(light) if light else None, _MAIN: vars(points)}


def write_frame(
    layer: Layer[Any],
    folder: Path,
    frame: int,
    files: Files,
    constants: Constants,
    spares_whole: bool,
) -> None:
    """Write a frame's files in order, so that the main one comes last."""
    for ending, members in files.items():
        path = folder / f"{frame}{ending}"
        if spares_whole and is_whole(path):
            continue
        if members and (ending == _MAIN or len(members["velocity"])):
            layer.write(path, members, constants)
        else:
            write_ply(path, dict.fromkeys("xyz", np.zeros(1, np.float32)))


def read_surface(folder: Path, frame: int) -> Surface:
    """Read a mesh, and add its drops as small meshes of their own."""
    body = SURFACE.read(path := folder / f"{frame}.ply")
    if not is_coded(path):
        return body
    drops = SURFACE.read_members(folder / f"{frame}{DROPS}")
    if "radius" not in drops:
        return body
    own = SURFACE.as_stored(vars(body))
    counts = len(body.vertices), len(drops["radius"])
    joined = {}
    for name in own.keys() | drops.keys() - {"triangles"}:
        parts = own.get(name), drops.get(name)
        like = next(each for each in parts if each is not None)
        blanks = (np.zeros((count, *like.shape[1:]), like.dtype) for count in counts)
        filled = [b if each is None else each for each, b in zip(parts, blanks, strict=True)]
        joined[name] = np.concatenate(filled)
    return with_drop_meshes(replace(body, **joined))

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

from .columns import Constants
from .drops import with_drop_meshes
from .layers import DROP, SURFACE, WHITEWATER, Surface, Whitewater
from .ply import is_coded, is_whole, write_ply

DROPS, LIGHT = ".drops.ply", ".light.ply"
# This has all of a frame's whitewater where a camera leaves some out, and only the worker reads it.
UNCULLED = ".all.ply"
_OF_DROPS = ("radius", "squash", "roundness")


def endings_in(folder: Path) -> tuple[str, ...]:
    """Return how the names of a frame's files end, in a layer's folder of this format."""
    return (LIGHT, DROPS, ".ply") if folder.name.startswith(SURFACE.name) else (LIGHT, ".ply")


def has_frame(folder: Path, frame: int, *, by_length: bool = False) -> bool:
    """Tell whether a layer's folder has all of a frame's files, undamaged."""
    *beside, main = (folder / f"{frame}{ending}" for ending in endings_in(folder))
    if not is_whole(main, by_length=by_length):
        return False
    return not is_coded(main) or all(is_whole(each, by_length=by_length) for each in beside)


def write_surface(
    folder: Path, frame: int, mesh: Surface, light: Surface | None, constants: Constants
) -> None:
    """Write a mesh whose drops are its last vertices. The main file comes last."""
    _write(SURFACE, folder / f"{frame}{LIGHT}", light and vars(with_drop_meshes(light)), constants)
    count = np.count_nonzero(mesh.kind != DROP)
    columns = SURFACE.as_stored(vars(mesh))
    drops = {name: each[count:] for name, each in columns.items() if name != "rest"}
    _write(SURFACE, folder / f"{frame}{DROPS}", drops, constants)
    body = {name: each[:count] for name, each in columns.items() if name not in _OF_DROPS}
    SURFACE.write(folder / f"{frame}.ply", body | {"triangles": mesh.triangles}, constants)


def write_whitewater(
    folder: Path, frame: int, points: Whitewater, light: Whitewater | None, constants: Constants
) -> None:
    _write(WHITEWATER, folder / f"{frame}{LIGHT}", light and vars(light), constants)
    WHITEWATER.write(folder / f"{frame}.ply", vars(points), constants)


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


def _write(layer: Any, path: Path, members: Mapping[str, Any] | None, constants: Constants) -> None:
    if members and len(members["velocity"]):
        layer.write(path, members, constants)
    else:
        write_ply(path, dict.fromkeys("xyz", np.zeros(1, np.float32)))

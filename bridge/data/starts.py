"""A domain's start, as a mesh of loose vertices. In the .blend, it outlasts any cache."""

import json
from collections.abc import Collection
from dataclasses import fields, replace
from typing import Any
from uuid import uuid4

import bpy
import numpy as np

from ...bake.store.starts import Moment
from ...solver.errors import FlotsamError
from ...solver.parts import DiffuseParticles, Start
from .objects import Object, all_objects

_RECORD = "flotsam_start"
_WHITEWATER = "flotsam_whitewater"
_VECTOR = "FLOAT_VECTOR", "vector", np.float32, (3,)
_COLUMNS: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("position", "velocity", "color", "rest_position"), _VECTOR),
    **dict.fromkeys(("id", "source"), ("INT", "value", np.int32, ())),
    "age": ("FLOAT", "value", np.float32, ()),
}
# Whitewater has more points than the mesh has vertices, so it is a property of packed records.
_DIFFUSE_PARTICLE = np.dtype(
    [("position", "<f4", 3), ("velocity", "<f4", 3), ("kind", "<u4")]
    + [(name, "<f4") for name in ("life", "size", "foam")]
)


def stored_start(name: str, moment: Moment, **notes: Any) -> Any:
    """Store a start in a new mesh, in world space and SI units."""
    mesh: Any = bpy.data.meshes.new(name)
    mesh.vertices.add(len(moment.start.position))
    values = {each.name: getattr(moment.start, each.name) for each in fields(Start)}
    for column, (kind, member, dtype, _) in _COLUMNS.items():
        if (array := values.pop(column)) is not None:
            attribute = mesh.attributes.get(column) or mesh.attributes.new(column, kind, "POINT")
            attribute.data.foreach_set(member, array.astype(dtype).ravel())
    if whitewater := values.pop("whitewater"):
        mesh[_WHITEWATER] = {"amounts": whitewater.amounts, "points": _packed(whitewater)}
    record = {"start": values, "token": uuid4().hex, "parts": moment.parts, **notes}
    mesh[_RECORD] = json.dumps(record)
    return mesh


def record_of(domain: Object) -> dict[str, Any]:
    """Return all of a domain's start but its particles. It is empty if there is no start."""
    mesh = domain.flotsam.domain.start_mesh
    return json.loads(mesh.get(_RECORD, "{}")) if mesh else {}


def read_start(domain: Object, own: Collection[str]) -> Moment:
    """Read a domain's start, with the names that its parts now have.

    A renamed part is sought among those with the `own` names. So a duplicate of a set-up finds its
    own Liquids, and not those that it was copied from.
    """
    mesh = domain.flotsam.domain.start_mesh
    record = record_of(domain)
    arrays: dict[str, Any] = {"position": np.empty((0, 3))}
    for column, (_, member, dtype, shape) in _COLUMNS.items():
        if attribute := mesh.attributes.get(column):
            arrays[column] = np.empty((len(attribute.data), *shape), dtype)
            attribute.data.foreach_get(member, arrays[column].ravel())
    if not record or ("velocity" not in arrays and mesh.vertices):
        cure = "clear it, and start from the frame again"
        raise FlotsamError(f'The start of "{domain.name}" has been edited; {cure}', domain.name)
    patch = record["start"]["patch"]
    start = Start(**{"velocity": np.empty((0, 3))} | record["start"] | arrays)
    start = replace(start, patch=patch and tuple(patch), whitewater=_whitewater_of(mesh))
    moment = Moment(start, **record["parts"])
    objects = [obj for obj in all_objects() if obj.name_full in own]
    taken = {obj.name_full for obj in objects if obj.flotsam.start_name == obj.name_full}
    renamed = (obj for obj in reversed(objects) if obj.flotsam.start_name not in ("", *taken))
    return moment.renamed({obj.flotsam.start_name: obj.name_full for obj in renamed})


def _packed(whitewater: DiffuseParticles) -> bytes:
    records = np.empty(len(whitewater.kind), _DIFFUSE_PARTICLE)
    for name in _DIFFUSE_PARTICLE.names or ():
        records[name] = getattr(whitewater, name)
    return records.tobytes()


def _whitewater_of(mesh: Any) -> DiffuseParticles | None:
    if not (stored := mesh.get(_WHITEWATER)):
        return None
    records = np.frombuffer(stored["points"], _DIFFUSE_PARTICLE)
    columns: dict[str, Any] = {name: records[name] for name in _DIFFUSE_PARTICLE.names or ()}
    return DiffuseParticles(**columns, amounts=tuple(stored["amounts"]))

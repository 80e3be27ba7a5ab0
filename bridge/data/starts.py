"""A domain's start, as a mesh of loose vertices. In the .blend, it outlasts any cache."""

import json
from dataclasses import fields, replace
from typing import Any
from uuid import uuid4

import bpy
import numpy as np

from ...bake.store.starts import Moment
from ...solver.errors import FlotsamError
from ...solver.parts import Start
from .objects import Object

_RECORD = "flotsam_start"
_VECTOR = "FLOAT_VECTOR", "vector", np.float32, (3,)
_COLUMNS: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("position", "velocity", "color", "rest_position"), _VECTOR),
    **dict.fromkeys(("id", "source"), ("INT", "value", np.int32, ())),
    "age": ("FLOAT", "value", np.float32, ()),
}


def stored_start(name: str, moment: Moment, **notes: Any) -> Any:
    """A new mesh. Its values are in world space and SI units."""
    mesh: Any = bpy.data.meshes.new(name)
    mesh.vertices.add(len(moment.start.position))
    values = {each.name: getattr(moment.start, each.name) for each in fields(Start)}
    for column, (kind, member, dtype, _) in _COLUMNS.items():
        if (array := values.pop(column)) is not None:
            attribute = mesh.attributes.get(column) or mesh.attributes.new(column, kind, "POINT")
            attribute.data.foreach_set(member, array.astype(dtype).ravel())
    mesh[_RECORD] = json.dumps(
        {"start": values, "token": uuid4().hex, "parts": moment.parts, **notes}
    )
    return mesh


def record_of(domain: Object) -> dict[str, Any]:
    """All but the particles; empty if it has no start."""
    mesh = domain.flotsam.domain.start_mesh
    return json.loads(mesh.get(_RECORD, "{}")) if mesh else {}


def read_start(domain: Object) -> Moment | None:
    """With the names that its parts now have."""
    if not (mesh := domain.flotsam.domain.start_mesh):
        return None
    record, arrays = record_of(domain), dict[str, Any](position=np.empty((0, 3)))
    for column, (_, member, dtype, shape) in _COLUMNS.items():
        if attribute := mesh.attributes.get(column):
            arrays[column] = np.empty((len(attribute.data), *shape), dtype)
            attribute.data.foreach_get(member, arrays[column].ravel())
    if not record or ("velocity" not in arrays and mesh.vertices):
        cure = "clear it, and start from the frame again"
        raise FlotsamError(f'The start of "{domain.name}" has been edited; {cure}', domain.name)
    patch = record["start"]["patch"]
    start = Start(**{"velocity": np.empty((0, 3))} | record["start"] | arrays)
    start = replace(start, patch=patch and tuple(patch))
    moment = Moment(start, **record["parts"])
    objects: list[Object] = list(bpy.data.objects)
    taken = {obj.name_full for obj in objects if obj.flotsam.start_name == obj.name_full}
    renamed = (obj for obj in reversed(objects) if obj.flotsam.start_name not in ("", *taken))
    return moment.renamed({obj.flotsam.start_name: obj.name_full for obj in renamed})

"""Reading a scene as it is now, again and again. No frame is played, so no edit is undone."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.scene import Scene
from ..data.motion import pose_in_metres
from ..data.objects import (
    Context,
    Object,
    lineage,
    metres_per_unit,
    revealed,
    role_settings,
    with_role,
)
from ..data.structs import plain, setting_names
from ..edits.block_reader import checksum
from ..edits.fingerprints import ocean_fingerprint, present_shape
from ..extract import forces
from ..extract.extraction import extract
from ..extract.joints import constraint_holders
from ..extract.members import PART_ROLES, carrier_of, is_own_liquid
from ..extract.outline import gravity_of
from ..extract.rigging import rigging
from ..extract.tanks import may_act_on
from ..keys import originals
from ..sea.reading import ocean_object
from ..settings.declared import as_typed
from ..settings.properties import SETTINGS

_DRAGGED = {"OBSTACLE": "obstacles", "INFLOW": "inflows", "OUTFLOW": "outflows", "GUIDE": "guides"}


def present_scene(context: Context, domain: Object) -> Scene:
    """With baked bodies where the artist left them."""
    objects = [domain, *with_role(context, *PART_ROLES, "GUIDE")]
    try:
        with originals.unbaked(objects), revealed(context, objects + rigging(context)):
            return extract(context, domain, is_present=True).scene
    finally:
        context.view_layer.update()


def structure(context: Context, domain: Object, is_live: bool) -> list[Any]:
    """It changes with the scene. For Live, it leaves out what `Edits` has."""
    scene, own = context.scene, domain.flotsam.domain
    found: list[Any] = [scene.render.fps, metres_per_unit(context), own.live_particles]
    found += [
        each and each.session_uid for each in (own.start_mesh, own.ocean_object, own.follow_object)
    ]
    found.append((ocean := ocean_object(domain)) and list(ocean_fingerprint(ocean)))
    if own.use_open_sea or not is_live:
        found.append(gravity_of(context))

    def acting(objects: Iterable[Object]) -> list[Object]:
        return [obj for obj in objects if may_act_on(context, obj, domain)]

    has_own = any(map(is_own_liquid, acting(with_role(context, "LIQUID", "INFLOW"))))
    for obj in (domain, *acting(with_role(context, *PART_ROLES, "GUIDE", "ROPE"))):
        role, group = obj.flotsam.role, role_settings(obj)
        declared = SETTINGS[role].declarations().items()
        names = {name for name, (_, each) in declared if each.stage in ("solve", "device")}
        followed = {name for name, (_, each) in declared if each.is_live}
        names -= {*followed, *["viscosity"] * (not has_own)} if is_live else set()
        is_moved = is_live and role in _DRAGGED and not carrier_of(obj)
        found += [obj.name_full, role, _place(obj, is_moved), _shape(obj)]
        found += [plain(getattr(group, name)) for name in sorted(names)]
    for obj in acting(forces.force_fields(context)):
        found += [obj.name_full, obj.field.type, obj.field.shape, obj.field.falloff_type]
    ends = filter(None, (obj.flotsam.rope.end for obj in acting(with_role(context, "ROPE"))))
    for obj in (*acting(constraint_holders(context)), *ends):
        is_moved = is_live and any(each.flotsam.role in _DRAGGED for each in lineage(obj))
        found += [obj.name_full, _place(obj, is_moved)]
        if tie := obj.rigid_body_constraint:
            found += [_uid_or(plain(getattr(tie, name))) for name in setting_names(tie)]
    return found


def _place(obj: Object, is_moved: bool) -> Any:
    """Only the scale of what a drag or a bake moves."""
    is_baked = any(each.flotsam.original.is_keyed for each in lineage(obj))
    matrices = obj.matrix_world, obj.matrix_basis  # The first stands still while it is disabled.
    places = [each.to_scale() for each in matrices] if is_moved or is_baked else matrices
    return np.round(places, 4).tolist()


def _uid_or(value: Any) -> Any:
    """Undo frees the objects that a value may point to."""
    return getattr(value, "session_uid", value)


class Edits:
    """What is changed after this is made, as `solver.live` takes it."""

    def __init__(self, context: Context) -> None:
        self._metres, objects = metres_per_unit(context), with_role(context, *_DRAGGED)
        self._poses: dict[int, tuple[Any, Floats]] = {}  # with the matrix that gave each
        self._first = {obj.session_uid: np.linalg.inv(self._pose(obj)) for obj in objects}

    def read(self, context: Context, domain: Object) -> dict[str, Any]:
        own, metres = domain.flotsam.domain, self._metres
        scene = {"gravities": gravity_of(context), "viscosities": as_typed(own.viscosity)}
        edits: dict[str, Any] = {"scene": scene | {"vorticity": own.vorticity}}
        for obj in self.draggable(context):
            role, group = obj.flotsam.role, role_settings(obj)
            values: dict[str, Any] = {
                "move": (self._pose(obj) @ self._first[obj.session_uid]).tolist()
            }
            if role == "INFLOW":
                values["speeds"] = group.speed * metres * group.use_flow
            elif role == "OUTFLOW":
                values["is_open"] = group.use_flow
            elif role == "GUIDE":
                values |= {"speeds": group.speed * metres, "strengths": group.strength}
            edits.setdefault(_DRAGGED[role], {})[obj.name_full] = values
        for obj in filter(forces.is_supported, forces.force_fields(context)):
            values = {"values": forces.values_of(obj, metres)}
            values |= {} if carrier_of(obj) else {"poses": forces.placement(obj, metres).tolist()}
            edits.setdefault("fields", {})[obj.name_full] = values
        return edits

    def draggable(self, context: Context) -> list[Object]:
        """What rides on a body goes with that."""
        found = with_role(context, *_DRAGGED)
        return [obj for obj in found if obj.session_uid in self._first and not carrier_of(obj)]

    def _pose(self, obj: Object) -> Floats:
        if self._poses.get(obj.session_uid, (None,))[0] != obj.matrix_world:
            self._poses[obj.session_uid] = (
                obj.matrix_world.copy(),
                pose_in_metres(obj, self._metres),
            )
        return self._poses[obj.session_uid][1]


def _shape(obj: Object) -> Any:
    """Its bounds tell of what time alone changes, and of Edit Mode. A rope's nodes only draw it."""
    if obj.flotsam.role == "ROPE":
        return None
    return np.round(obj.bound_box, 4).tolist(), checksum(present_shape(obj))

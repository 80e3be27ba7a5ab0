"""Reading a scene as it is now, again and again. No frame is played, so no edit is undone."""

from functools import cache
from typing import Any

import numpy as np

from ...solver.definitions.arguments import arguments_of
from ...solver.definitions.arrays import Floats
from ...solver.scene import Scene
from ..data.motion import pose_in_metres
from ..data.objects import Context, Object, metres_per_unit, revealed, role_settings, with_role
from ..edits.concerns import DRAGGED_ROLES, GROUPS, LIVE_ROLES
from ..extract import forces
from ..extract.extraction import extract, rigging
from ..extract.members import PART_ROLES, carrier_of
from ..extract.outline import gravity_of
from ..keys import originals
from ..settings.declared import as_typed
from ..settings.properties import SETTINGS


def present_scene(context: Context, domain: Object) -> Scene:
    """Read the scene on the current frame, with baked bodies where the artist left them."""
    objects = [domain, *with_role(context, *PART_ROLES, "GUIDE")]
    try:
        with originals.unbaked(objects), revealed(context, objects + rigging(context)):
            return extract(context, domain, is_present=True).scene
    finally:
        context.view_layer.update()


class LiveEdits:
    """This reads what Live follows, for `solver.live`. A move is measured from Live's start."""

    def __init__(self, context: Context) -> None:
        self._metres = metres_per_unit(context)
        self._poses: dict[int, tuple[Any, Floats]] = {}  # with the matrix that gave each
        objects = with_role(context, *DRAGGED_ROLES)
        self._first = {obj.session_uid: np.linalg.inv(self._pose(obj)) for obj in objects}

    def read(self, context: Context, domain: Object) -> dict[str, Any]:
        own = {"gravities": gravity_of(context), **self._values(domain, Scene)}
        edits: dict[str, Any] = {"scene": own}
        for obj in with_role(context, *LIVE_ROLES):
            group, kind = GROUPS[obj.flotsam.role]
            values = self._values(obj, kind)
            if self.is_dragged(obj):
                values["move"] = (self._pose(obj) @ self._first[obj.session_uid]).tolist()
            edits.setdefault(group, {})[obj.name_full] = values
        for obj in filter(forces.is_supported, forces.force_fields(context)):
            values = {"values": forces.values_of(obj, self._metres)}
            if not carrier_of(obj):
                values["poses"] = forces.placement(obj, self._metres).tolist()
            edits.setdefault("fields", {})[obj.name_full] = values
        return edits

    def is_dragged(self, obj: Object) -> bool:
        """Tell whether its moves are followed. What rides on a body goes with that instead."""
        return obj.session_uid in self._first and not carrier_of(obj)

    def _values(self, obj: Object, kind: type) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name, setting, switch, is_length in _followed(obj.flotsam.role, kind):
            group = role_settings(obj)
            scale = (self._metres if is_length else 1) * (not switch or getattr(group, switch))
            value = getattr(group, setting)
            is_number = isinstance(value, float | int)
            values[name] = as_typed(value * scale) if is_number else [e * scale for e in value]
        return values

    def _pose(self, obj: Object) -> Floats:
        uid = obj.session_uid
        if uid not in self._poses or self._poses[uid][0] != obj.matrix_world:
            self._poses[uid] = obj.matrix_world.copy(), pose_in_metres(obj, self._metres)
        return self._poses[uid][1]


@cache
def _followed(role: str, kind: type) -> list[tuple[str, str, str, bool]]:
    """List each value that Live takes: its name, setting and switch, and whether it has metres."""
    declared = {name: each for name, (_, each) in SETTINGS[role].declarations().items()}
    found = [(name, e.setting, e.switch) for name, e in arguments_of(kind).items() if e.is_live]
    found += [(name, name, "") for name, each in declared.items() if each.is_live and kind is Scene]
    return [(*each, declared[each[1]].unit in ("m", "m/s")) for each in found if each[1]]

"""How far an object's animation can take it."""

import numpy as np

from ..data.meshes import world_box
from ..data.motion import may_deform, may_move
from ..data.objects import Object
from ..data.structs import column
from .animation import artists_curves, artists_strips
from .rest_poses import rest_pose
from .targets import baked_constraints


def can_travel(domain: Object) -> bool:
    """Tell whether its tank has no walls and may move anywhere, as an open sea does."""
    return bool(domain.flotsam.domain.use_open_sea)


def may_reach(obj: Object, domain: Object, margin: float = 0.0) -> bool:
    """Return False only if it is sure to stay `margin` Blender units from the tank, unplayed."""
    return can_travel(domain) or may_reach_box(obj, domain, margin)


def may_reach_box(obj: Object, domain: Object, margin: float = 0.0) -> bool:
    """Tell the same as `may_reach`, but for the domain's box where it now stands."""
    curves = artists_curves(obj)
    corners = world_box(obj)
    if may_move(obj):
        is_keyed = all(
            not (curve.driver or curve.modifiers or curve.data_path.startswith(("delta", "scale")))
            and curve.extrapolation == "CONSTANT"
            for curve in curves
        )
        is_constrained = len(obj.constraints) > len(baked_constraints(obj))
        if obj.parent or is_constrained or artists_strips(obj) or may_deform(obj) or not is_keyed:
            return True
        # It stays within its own radius of the box round its keys and their handles.
        radius = np.linalg.norm(corners - obj.matrix_world.translation, axis=1).max()
        span = np.tile(rest_pose(obj).get("location", obj.location), (2, 1))
        for curve in (each for each in curves if each.data_path == "location"):
            names = ("co", "handle_left", "handle_right")
            points = curve.keyframe_points
            if len(values := np.hstack([column(points, name, 2)[:, 1] for name in names])):
                span[:, curve.array_index] = values.min(), values.max()
        corners = span + obj.delta_location + [[-radius], [radius]]
    box = world_box(domain)
    gaps = np.maximum(corners.min(axis=0) - box.max(axis=0), box.min(axis=0) - corners.max(axis=0))
    return bool(gaps.max() <= margin + 1e-4)

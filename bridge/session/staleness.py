"""What has been edited since a bake, going by the fingerprints that the domain keeps."""

import json
from collections import Counter

import numpy as np

from ...solver.geometry.mesh import transform
from ...solver.settings import DomainSettings
from ..data.motion import may_deform, may_move
from ..data.objects import Context, Object, with_role
from ..extract.fingerprints import Fingerprints, fingerprints_of
from ..extract.members import PART_ROLES
from ..keys.animation import artists_curves, artists_strips
from ..keys.baked_keys import column
from ..keys.guides import guiding
from ..keys.rest_poses import rest_pose


def store_fingerprints(
    context: Context, domain: Object, outside: list[str], stale: list[str]
) -> None:
    """`outside` names the parts that never reach the tank, and `stale` what differs already."""
    stored = {"stamps": fingerprints_of(context, domain), "outside": outside, "stale": stale}
    domain.flotsam.domain.stamps = json.dumps([stored])


def upgrade_fingerprints(context: Context, domain: Object) -> None:
    """Format 1's were taken another way, so edits count from the opening of such a file."""
    is_here = domain in with_role(context, "DOMAIN")
    if is_here and domain.flotsam.domain.stamps.startswith("{"):
        store_fingerprints(context, domain, [], [])


def changed_since_bake(context: Context, domain: Object) -> list[str]:
    """The names of the settings and objects. One that has only been renamed is the same."""
    if not domain.flotsam.domain.stamps.startswith("["):
        return []
    (stored,) = json.loads(domain.flotsam.domain.stamps)
    edited = edited_since(context, domain, stored["stamps"], stored["outside"])
    return list(dict.fromkeys([*stored["stale"], *edited]))


def edited_since(
    context: Context, domain: Object, old: Fingerprints, outside: list[str]
) -> list[str]:
    new = fingerprints_of(context, domain)
    gone, come = _unmatched(old, new), _unmatched(new, old)
    if len(with_role(context, "DOMAIN")) > 1:
        parts = {obj.name_full: obj for obj in with_role(context, *PART_ROLES)}
        gone = [name for name in gone if name not in outside]
        come = [name for name in come if name not in parts or _may_reach(parts[name], domain)]
    labels = {each.label for _, each in DomainSettings.declarations().values()}
    return sorted(gone + come, key=lambda name: name not in labels)  # The settings go first.


def _unmatched(own: Fingerprints, others: Fingerprints) -> list[str]:
    spare = Counter(each for _, each in own) - Counter(each for _, each in others)
    return [name for name, each in own if spare[each]]


def _may_reach(obj: Object, domain: Object) -> bool:
    """False only if it is sure to stay out of the tank, which is told without playing a frame."""
    tank, curves = np.array(domain.matrix_world), artists_curves(obj)
    corners = transform(np.array(obj.matrix_world), np.array(obj.bound_box))
    if may_move(obj) or may_deform(obj):
        is_keyed = all(
            not (curve.driver or curve.modifiers or curve.data_path.startswith(("delta", "scale")))
            and curve.extrapolation == "CONSTANT"
            for curve in curves
        )
        is_tied = obj.parent or len(obj.constraints) > len(guiding(obj)) or artists_strips(obj)
        if is_tied or may_deform(obj) or not is_keyed:
            return True
        # It stays within its own radius of the box round its keys and their handles.
        radius = np.linalg.norm(corners - obj.matrix_world.translation, axis=1).max()
        span = np.tile(rest_pose(obj).get("location", obj.location), (2, 1))
        for curve in (each for each in curves if each.data_path == "location"):
            names, points = ("co", "handle_left", "handle_right"), curve.keyframe_points
            if len(values := np.hstack([column(points, name, 2)[:, 1] for name in names])):
                span[:, curve.array_index] = values.min(), values.max()
        corners = span + obj.delta_location + [[-radius], [radius]]
    box = transform(tank, np.array(domain.bound_box))
    return bool(
        (corners.min(0) <= box.max(0) + 1e-4).all() and (corners.max(0) >= box.min(0) - 1e-4).all()
    )

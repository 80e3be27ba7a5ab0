"""What a bake gives its ocean: a modifier that cuts the patch's hole and shows the wake."""

import math
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...bake.store.inheritance import Span, inherited_spans
from ...solver.errors import Problem
from ...solver.scene import Scene
from ..data.objects import Object, editable_objects, remove_if_unused, warning
from ..display import players
from ..display.frames import PlayedBake
from . import tempo
from .seam import SHARED_MATERIAL, Sea, ocean_with_hole

_MARK = "flotsam_hole"


def played_sea(scene: Scene, domain: Object, folder: Path, metres: float) -> Sea | None:
    """Describe the open sea of the bake in a folder, if it has one."""
    if not scene.settings.use_open_sea:
        return None
    ocean = domain.flotsam.domain.ocean_object if scene.ocean else None
    spans = [*inherited_spans(folder, scene), Span(scene.settings.frames, scene)]
    drift = np.array([*np.divide(scene.settings.current[:2], metres), 1])
    rates = tempo.mean_time_scales(spans)
    return Sea(
        ocean,
        heading=math.atan2(scene.tank.pose[1, 0], scene.tank.pose[0, 0]),
        drift=tuple(drift * scene.settings.time_scale),
        number=1 + int(folder.name[-5:], 16),
        time_keys=tempo.time_keys(ocean, spans),
        drifts=None if rates is None else np.outer(rates, drift),
    )


def is_hole(modifier: Any) -> bool:
    return bool(modifier.type == "NODES" and modifier.node_group and _MARK in modifier.node_group)


def cut_hole(domain: Object, bake: PlayedBake, sea: Sea | None, material: Any) -> None:
    """Make the ocean play with a bake. It gets the `material` if it has none."""
    settings = domain.flotsam.domain
    tempo.drive_ocean(domain, sea)
    if not (sea and sea.ocean and sea.ocean.is_editable and "surface" in bake.layers):
        _remove_hole(domain)
        return
    if not settings.hole_nodes:
        settings.hole_nodes = bpy.data.node_groups.new(f"{domain.name} Hole", "GeometryNodeTree")
        settings.hole_nodes[_MARK] = True
    tree = settings.hole_nodes
    players.point_at(tree, "hole", bake, partial(ocean_with_hole, bake, sea, material))
    tempo.drive_drift(tree, bake.first_frame, sea)
    users = _users(tree)
    for obj, modifier in users:
        if obj != sea.ocean:
            obj.modifiers.remove(modifier)
    if sea.ocean not in dict(users):
        sea.ocean.modifiers.new("Flotsam Sea", "NODES").node_group = tree


def share_material(domain: Object, material: Any) -> None:
    tree = domain.flotsam.domain.hole_nodes
    for node in (each for each in (tree.nodes if tree else ()) if each.label == SHARED_MATERIAL):
        earlier = node.inputs["Material"].default_value
        node.inputs["Material"].default_value = material
        remove_if_unused([earlier])


def close_hole(domain: Object) -> list[Problem]:
    """Give the ocean back its faces and its own Time."""
    tempo.drive_ocean(domain, None)
    return _remove_hole(domain)


def _remove_hole(domain: Object) -> list[Problem]:
    """Remove the nodes. If the artist has edited them, they stay and cut nothing for now."""
    if not (tree := domain.flotsam.domain.hole_nodes):
        return []
    share_material(domain, None)
    if players.is_edited(tree, "hole"):
        players.silence(tree)
        reason = "keeps its Flotsam Sea modifier, because that holds work of yours"
        return [warning(obj, reason) for obj, _ in _users(tree)]
    for obj, modifier in _users(tree):
        obj.modifiers.remove(modifier)
    domain.flotsam.domain.property_unset("hole_nodes")
    bpy.data.node_groups.remove(tree)
    return []


def _users(tree: Any) -> list[tuple[Object, Any]]:
    pairs = ((obj, each) for obj in editable_objects() for each in obj.modifiers)
    return [(obj, each) for obj, each in pairs if is_hole(each) and each.node_group == tree]

"""The modifier that a bake gives its ocean, to cut the patch's hole and to show the wake."""

from typing import Any

import bpy

from ...solver.errors import Problem
from ..data.objects import Object, warning
from . import players
from .frames import Source
from .sea_clock import drive_ocean, release_oceans
from .seam import SHARED_MATERIAL
from .slots import remove_if_unused

_MARK = "flotsam_hole"


def is_hole(modifier: Any) -> bool:
    return bool(modifier.type == "NODES" and modifier.node_group and _MARK in modifier.node_group)


def cut_hole(domain: Object, source: Source, material: Any) -> None:
    """`material` is for an ocean that has none."""
    settings, ocean = domain.flotsam.domain, source.sea and source.sea.ocean
    drive_ocean(domain, source.sea)
    if not (ocean and ocean.is_editable and "surface" in source.layers):
        _remove_hole(domain)
        return
    if not settings.hole_nodes:
        settings.hole_nodes = bpy.data.node_groups.new(f"{domain.name} Hole", "GeometryNodeTree")
        settings.hole_nodes[_MARK] = True
    players.point_at(tree := settings.hole_nodes, "hole", source, material)
    users = _users(tree)
    for obj, modifier in users:
        if obj != ocean:
            obj.modifiers.remove(modifier)
    if ocean not in dict(users):
        ocean.modifiers.new("Flotsam Sea", "NODES").node_group = tree


def share_material(domain: Object, material: Any) -> None:
    tree = domain.flotsam.domain.hole_nodes
    for node in (each for each in (tree.nodes if tree else ()) if each.label == SHARED_MATERIAL):
        earlier, node.inputs["Material"].default_value = (
            node.inputs["Material"].default_value,
            material,
        )
        remove_if_unused([earlier])


def close_hole(domain: Object) -> list[Problem]:
    """Give the ocean back its faces and its own Time."""
    release_oceans(domain)
    return _remove_hole(domain)


def _remove_hole(domain: Object) -> list[Problem]:
    """Nodes that the artist has edited stay, and cut nothing until the next bake."""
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
    objects: list[Object] = [obj for obj in bpy.data.objects if obj.is_editable]
    return [(o, e) for o in objects for e in o.modifiers if is_hole(e) and e.node_group == tree]

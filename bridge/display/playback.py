"""The objects that show a bake: its surface, its particles and its whitewater.

One that the artist has worked on is never deleted. It stays, empty, for the next bake.
"""

import re
from functools import partial
from typing import Any

import bpy

from ...solver.errors import Problem
from ..data.objects import Object, link_beside, remove_if_unused, suffixed, warning
from ..sea import hole, seam, tempo
from . import authorship, players, slots
from .frames import LAST_FRAME, PlayedBake
from .shading import materials
from .slots import DEPTH, LIQUIDS

OUTPUTS = {f"{kind}_object": kind for kind in ("surface", "particles", "whitewater")}
_MODIFIER = "Flotsam"
_COLLECTION = "flotsam_collection"
_LAYER = "flotsam_layer"


def outputs(domain: Object) -> list[Object]:
    return [obj for name in OUTPUTS if (obj := getattr(domain.flotsam.domain, name))]


def played_layers(domain: Object) -> list[str]:
    """Return the names of the folders that the objects read."""
    return [obj[_LAYER] for obj in outputs(domain) if _LAYER in obj]


def show_bake(domain: Object, bake: PlayedBake, sea: seam.Sea | None) -> None:
    """Point the objects at a bake. Those of an earlier bake keep what the artist gave them."""
    settings = domain.flotsam.domain
    layers = bake.layers | {"particles": "particles"}
    had_surface = bool(settings.surface_object and _LAYER in settings.surface_object)
    if sea and not (bake.liquids or settings.is_property_set("look")):
        settings.look = "SEA"
    for name, kind in OUTPUTS.items():
        if kind not in layers:
            _retire(domain, kind)
            continue
        obj = getattr(settings, name) or _add_output(domain, kind, bake)
        if not obj.users_collection:
            link_beside(obj, domain)
            obj[_COLLECTION] = obj.users_collection[0].name
        obj[_LAYER] = layers[kind]
        replaced = _update_material(obj)
        tree = _own_player(obj, domain)
        placed = partial(seam.on_ocean, bake, sea, kind)
        layer = players.Layer(kind, bake, obj.active_material, placed)
        players.point_at(tree, kind, bake, layer.build)
        tempo.drive_drift(tree, bake.first_frame, sea)
        remove_if_unused([replaced])
        if kind == "surface":
            slots.show_liquids(obj, domain, list(bake.liquids))
            _show_refraction(obj, domain)
    hole.cut_hole(domain, bake, sea, _material_of(settings.surface_object))
    if bake.liquids and not settings.is_property_set("particle_color"):
        settings.particle_color = "LIQUID"
    show_options(domain)
    if had_surface != ("surface" in layers):
        particles = settings.particles_object
        particles.hide_viewport = particles.hide_render = not had_surface


def show_look(domain: Object) -> None:
    if (obj := domain.flotsam.domain.surface_object) and DEPTH in obj:
        hole.share_material(domain, None)
        slots.show_looks(obj, domain)
        hole.share_material(domain, _material_of(obj))
        _show_refraction(obj, domain)


def _material_of(surface: Object | None) -> Any:
    return surface.material_slots[0].material if surface and surface.material_slots else None


def _show_refraction(surface: Object, domain: Object) -> None:
    if tree := _player(surface):
        for number, look in enumerate(slots.looks_of(surface, domain), 1):
            players.set_value(tree, f"IOR {number}", materials.LOOKS[look].ior)


def show_options(domain: Object) -> None:
    settings = domain.flotsam.domain
    for tree in _playing(domain):
        players.set_options(tree, settings)
    if (obj := settings.whitewater_object) and (tree := _player(obj)):
        material = obj.active_material
        is_apart = players.set_whitewater(tree, settings, material)
        link = "DATA" if is_apart else "OBJECT"  # An object's material wins over its instances'.
        for slot in obj.material_slots[:1]:
            if slot.link != link:
                slot.material = None
                slot.link = link
                slot.material = material


def show_up_to(domain: Object, frame: int) -> None:
    for tree in _playing(domain):
        players.set_value(tree, LAST_FRAME, frame)


def remove_outputs(domain: Object) -> list[Problem]:
    """Remove the objects, and return a remark on each that has to stay."""
    remarks = hole.close_hole(domain)
    for kind in OUTPUTS.values():
        _retire(domain, kind)
    reason = "stays, empty until the next bake, because it holds work of yours"
    return remarks + [warning(obj, reason) for obj in outputs(domain)]


def _add_output(domain: Object, kind: str, bake: PlayedBake) -> Object:
    settings = domain.flotsam.domain
    name = getattr(settings, f"{kind}_name") or suffixed(domain.name, f" {kind.title()}")
    obj: Object = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    obj.data.vertices.add(1)
    obj[DEPTH] = depth = bake.depth * bake.units_per_metre
    look = settings.look if kind == "surface" else kind
    kept = getattr(settings, f"{kind}_material")
    obj.data.materials.append(kept or authorship.stamped_material(look, depth))
    if kind != "surface":  # Points take a material from their object, never from its mesh.
        slot = obj.material_slots[0]
        slot.link = "OBJECT"
        slot.material = obj.data.materials[0]
    setattr(settings, f"{kind}_object", obj)
    settings.property_unset(f"{kind}_material")
    settings.property_unset(f"{kind}_name")
    return obj


def _update_material(obj: Object) -> Any:
    """Replace a material that is as the first release made it, and return the old one."""
    old = obj.active_material
    if not (old and DEPTH in obj and (look := authorship.outdated_look(old, obj[DEPTH]))):
        return None
    name = old.name
    old.name = f"{name} (earlier)"
    new = authorship.stamped_material(look, obj[DEPTH])
    new.name = name
    old.user_remap(new)
    return old


def _retire(domain: Object, kind: str) -> None:
    """Remove a layer's object. The domain keeps the artist's material or name for the next one."""
    settings = domain.flotsam.domain
    if not (obj := getattr(settings, f"{kind}_object")):
        return
    tree = _player(obj)
    slots.show_liquids(obj, domain, [])
    if _holds_artists_work(obj, kind, domain):
        obj.pop(_LAYER, None)
        if tree:
            players.silence(_own_player(obj, domain))
        return
    held = {obj.active_material, *obj.data.materials} - {None}
    artists = {each for each in held if authorship.is_artists_material(each, obj[DEPTH])}
    if obj.active_material in artists:
        setattr(settings, f"{kind}_material", obj.active_material)
    if not re.search(rf" {kind.title()}(\.\d+)?$", obj.name):
        setattr(settings, f"{kind}_name", obj.name)
    setattr(settings, f"{kind}_object", None)
    mesh = obj.data
    bpy.data.objects.remove(obj)
    remove_if_unused([mesh, tree, *held - artists])


def _holds_artists_work(obj: Object, kind: str, domain: Object) -> bool:
    if DEPTH not in obj or authorship.is_edited_object(obj, (DEPTH, _LAYER, _COLLECTION, LIQUIDS)):
        return True
    homes = {obj.get(_COLLECTION), *(each.name for each in domain.users_collection)}
    if any(each.name not in homes for each in obj.users_collection):
        return True
    users: Any = bpy.data.user_map(subset=[obj])[obj] - {domain}
    for user in users:  # A child or a modifier that reads it counts, but a duplicate domain not.
        is_domain = isinstance(user, bpy.types.Object) and obj in outputs(user)
        if not (is_domain or isinstance(user, bpy.types.Collection | bpy.types.Scene)):
            return True
    tree = _player(obj)
    return players.is_edited(tree, kind) if tree else bool(obj.modifiers)


def _modifier(obj: Object) -> Any:
    """Find the playing modifier by its nodes, because the artist may rename it."""
    for each in obj.modifiers:
        tree = each.node_group if each.type == "NODES" else None
        # Format 1 emptied the tree of a layer that was off.
        if tree and (players.is_player(tree) or (each.name == _MODIFIER and len(tree.nodes) == 1)):
            return each
    return None


def _player(obj: Object) -> Any:
    return modifier.node_group if (modifier := _modifier(obj)) else None


def _playing(domain: Object) -> list[Any]:
    trees = [tree for obj in outputs(domain) if _LAYER in obj and (tree := _player(obj))]
    hole_nodes = domain.flotsam.domain.hole_nodes
    return [*trees, hole_nodes] if trees and hole_nodes else trees


def _own_player(obj: Object, domain: Object) -> Any:
    """Return its tree, which is made if there is none and copied if another domain shares it."""
    if not (modifier := _modifier(obj)):
        modifier = obj.modifiers.new(_MODIFIER, "NODES")
        modifier.node_group = bpy.data.node_groups.new(obj.name, "GeometryNodeTree")
        obj.modifiers.move(len(obj.modifiers) - 1, 0)
    tree = modifier.node_group
    others = (each for each in bpy.data.objects if each != domain)
    if tree.users > 1 and any(_player(o) == tree for d in others for o in outputs(d) if o != obj):
        modifier.node_group = tree.copy()
    return modifier.node_group

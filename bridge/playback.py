"""The two objects that show a bake: its surface and its particles."""

from typing import Any

import bpy

from . import players
from .materials import particle_material, water_material
from .objects import Object

_MODIFIER = "Flotsam"
_MADE_HERE = "flotsam_made"  # Marks the materials that Free may delete.
_OUTPUTS = {
    "surface_object": ("Surface", water_material, players.build_surface_player),
    "particles_object": ("Particles", particle_material, players.build_particle_player),
}


def outputs(domain: Object) -> list[Object]:
    return [obj for name in _OUTPUTS if (obj := getattr(domain.flotsam.domain, name))]


def show_bake(domain: Object, source: players.Source, use_surface: bool) -> None:
    """Point the objects at a bake. Those of an earlier bake keep what the artist gave them."""
    settings = domain.flotsam.domain
    had_surface = settings.surface_object is not None
    if not use_surface:
        _remove(domain, "surface_object")
    for name, (label, make_material, build) in _OUTPUTS.items():
        if name == "surface_object" and not use_surface:
            continue
        obj = getattr(settings, name)
        if obj is None:
            obj = _new_output(f"{domain.name} {label}", make_material())
            setattr(settings, name, obj)
        if not obj.users_collection:
            domain.users_collection[0].objects.link(obj)
        material = obj.material_slots[0].material if obj.material_slots else None
        build(_player(obj), source, material)
    show_color(domain)
    if had_surface != use_surface:
        particles = settings.particles_object
        particles.hide_viewport = particles.hide_render = use_surface


def show_color(domain: Object) -> None:
    settings = domain.flotsam.domain
    if settings.particles_object:
        by_step = settings.particle_color == "STEP"
        players.set_color_by_step(_player(settings.particles_object), by_step)


def show_up_to(domain: Object, frame: int) -> None:
    for obj in outputs(domain):
        players.set_last_frame(_player(obj), frame)


def remove_outputs(domain: Object) -> None:
    for name in _OUTPUTS:
        _remove(domain, name)


def _new_output(name: str, material: Any) -> Object:
    material[_MADE_HERE] = True
    mesh = bpy.data.meshes.new(name)
    mesh.materials.append(material)
    return bpy.data.objects.new(name, mesh)


def _player(obj: Object) -> Any:
    modifier = obj.modifiers.get(_MODIFIER)
    if modifier is None:
        modifier = obj.modifiers.new(_MODIFIER, "NODES")
        obj.modifiers.move(len(obj.modifiers) - 1, 0)
    if modifier.node_group is None:
        modifier.node_group = bpy.data.node_groups.new(obj.name, "GeometryNodeTree")
    return modifier.node_group


def _remove(domain: Object, name: str) -> None:
    obj = getattr(domain.flotsam.domain, name)
    if obj is None:
        return
    materials = [each for each in obj.data.materials if each and each.get(_MADE_HERE)]
    parts = [obj.data, _player(obj), *materials]
    bpy.data.objects.remove(obj)
    for part in parts:
        if not part.users:
            bpy.data.batch_remove([part])

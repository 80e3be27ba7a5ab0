"""The objects that show a bake: its surface, its particles and its whitewater."""

from typing import Any

import bpy

from . import materials, players
from .objects import Object, link_beside

OUTPUTS = {f"{kind}_object": kind for kind in ("surface", "particles", "whitewater")}
_MODIFIER = "Flotsam"
_MADE_HERE = "flotsam_made"  # Marks the materials that Free may delete.
_DEPTH, _LAYER = "flotsam_depth", "flotsam_layer"


def outputs(domain: Object) -> list[Object]:
    return [obj for name in OUTPUTS if (obj := getattr(domain.flotsam.domain, name))]


def played_layers(domain: Object) -> list[str]:
    """The names of the folders that the objects read."""
    return [obj[_LAYER] for obj in outputs(domain) if _LAYER in obj]


def show_bake(domain: Object, source: players.Source) -> None:
    """Point the objects at a bake. Those of an earlier bake keep what the artist gave them."""
    settings, layers = domain.flotsam.domain, source.layers | {"particles": "particles"}
    had_surface = bool(settings.surface_object and _LAYER in settings.surface_object)
    for name, kind in OUTPUTS.items():
        obj = getattr(settings, name)
        if kind not in layers:
            _retire(domain, name)
            continue
        if obj is None:
            obj = _new_output(
                f"{domain.name} {kind.title()}", source.depth * source.units_per_metre
            )
            setattr(settings, name, obj)
            _paint(obj, settings.look if kind == "surface" else kind)
            if kind != "surface":  # Points take a material from their object, never from its mesh.
                slot = obj.material_slots[0]
                slot.link, slot.material = "OBJECT", obj.data.materials[0]
        if not obj.users_collection:
            link_beside(obj, domain)
        obj[_LAYER] = layers[kind]
        players.BUILDERS[kind](_player(obj), source, obj.active_material)
    show_options(domain)
    if had_surface != ("surface" in layers):
        particles = settings.particles_object
        particles.hide_viewport = particles.hide_render = not had_surface


def show_look(domain: Object) -> None:
    settings = domain.flotsam.domain
    if (obj := settings.surface_object) and not _has_own_material(obj):
        _paint(obj, settings.look)


def show_options(domain: Object) -> None:
    settings = domain.flotsam.domain
    for obj in outputs(domain):
        by_step = settings.particle_color == "STEP"
        players.set_options(_player(obj), by_step, settings.viewport_share, settings.bake_folder)


def show_up_to(domain: Object, frame: int) -> None:
    for obj in outputs(domain):
        players.set_last_frame(_player(obj), frame)


def remove_outputs(domain: Object) -> None:
    for name in OUTPUTS:
        _remove(domain, name)


def _new_output(name: str, depth: float) -> Object:
    obj: Object = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    obj.data.vertices.add(1)
    obj[_DEPTH] = depth
    return obj


def _paint(obj: Object, look: str) -> None:
    earlier, material = list(obj.data.materials), materials.material_for(look, obj.get(_DEPTH, 1))
    material[_MADE_HERE] = True
    obj.data.materials.clear()
    obj.data.materials.append(material)
    bpy.data.batch_remove([each for each in earlier if each and not each.users])


def _has_own_material(obj: Object) -> bool:
    return any(slot.material and not slot.material.get(_MADE_HERE) for slot in obj.material_slots)


def _retire(domain: Object, name: str) -> None:
    """A layer is off. Its object stays, empty, if it holds any of the artist's work."""
    obj = getattr(domain.flotsam.domain, name)
    if obj and (_has_own_material(obj) or len(obj.modifiers) > 1):
        obj.pop(_LAYER, None)
        players.build_silent_player(_player(obj))
    else:
        _remove(domain, name)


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
    made = [each for each in obj.data.materials if each and each.get(_MADE_HERE)]
    parts = [obj.data, _player(obj), *made]
    bpy.data.objects.remove(obj)
    for part in parts:
        if not part.users:
            bpy.data.batch_remove([part])

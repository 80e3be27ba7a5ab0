"""The surface's material slots: one, or one for each liquid. An artist's material stays."""

import json
from typing import Any, NamedTuple

import bpy

from ..data.objects import Object
from . import authorship, materials

DEPTH, LIQUIDS = "flotsam_depth", "flotsam_liquids"  # The first marks an object as Flotsam's.


class Shown(NamedTuple):
    """A liquid with a colour."""

    source: str  # the object whose Own Liquid it is; empty for the domain's
    look: str  # that object's, at the bake


def new_material(look: str, depth: float, is_colored: bool = False) -> Any:
    material = materials.material_for(look, depth, is_colored=is_colored)
    material[authorship.MADE_HERE] = True
    return material


def looks_of(surface: Object, domain: Object) -> list[str]:
    """By slot."""
    settings, looks = domain.flotsam.domain, []
    for source, look in _shown(surface) or [Shown("", "")]:
        obj: Any = next((each for each in bpy.data.objects if each.name_full == source), None)
        if obj and obj.flotsam.role in ("LIQUID", "INFLOW"):
            look = getattr(obj.flotsam, obj.flotsam.role.lower()).look
        looks.append(look if look in materials.LOOKS else settings.look)
    return [settings.look] if len(looks) == 1 and settings.is_property_set("look") else looks


def show_liquids(surface: Object, domain: Object, liquids: list[Shown]) -> None:
    """One for each slot; or none, for a surface without colours."""
    if DEPTH in surface and liquids != _shown(surface):
        drop_further(surface, len(liquids))
        surface.pop(LIQUIDS, None)
        if liquids:
            surface[LIQUIDS] = json.dumps(liquids)
        show_looks(surface, domain)


def show_looks(surface: Object, domain: Object) -> None:
    looks, depth = looks_of(surface, domain), surface[DEPTH]
    if len(surface.material_slots) > len(looks) and LIQUIDS not in surface:
        return
    for index, look in enumerate(looks):
        if index == len(surface.material_slots):
            surface.data.materials.append(None)
        earlier = (slot := surface.material_slots[index]).material
        if not (earlier and authorship.is_artists_material(earlier, depth)):
            slot.material = None
            remove_if_unused([earlier])
            slot.material = new_material(look, depth, LIQUIDS in surface)


def drop_further(surface: Object, count: int) -> None:
    """Remove the liquids' slots after so many, but for the first and the artist's."""
    while max(count, 1) < len(surface.material_slots) <= len(_shown(surface)):
        material = surface.material_slots[-1].material
        if material and authorship.is_artists_material(material, surface[DEPTH]):
            return
        surface.data.materials.pop()
        remove_if_unused([material])


def remove_if_unused(blocks: list[Any]) -> None:
    """In order, as one may be the last user of the next."""
    for block in blocks:
        if block and not block.users:
            bpy.data.batch_remove([block])


def _shown(surface: Object) -> list[Shown]:
    return [Shown(*each) for each in json.loads(surface.get(LIQUIDS, "[]"))]

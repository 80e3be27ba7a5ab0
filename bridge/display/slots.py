"""The surface's material slots: one, or one for each liquid.

An artist's material stays with its liquid. While that is not shown, it waits in a further slot.
"""

import json
from typing import Any, NamedTuple
from uuid import uuid4

import bpy

from ..data.objects import Object, role_settings
from . import authorship
from .shading import materials

DEPTH, LIQUIDS = "flotsam_depth", "flotsam_liquids"  # The first marks an object as Flotsam's.


class Shown(NamedTuple):
    """A liquid with a colour. The default is the domain's."""

    source: str = ""  # the name of the object whose Own Liquid it is
    look: str = ""  # that object's, at the bake
    token: str = ""  # by which that object is known under any name


class _Record(NamedTuple):
    shown: list[Shown]  # none, if the surface has no colours
    waiting: list[str]  # the tokens of the further slots

    @property
    def tokens(self) -> list[str]:
        """By slot. One mesh counts as the domain's liquid."""
        return ([each.token for each in self.shown] if self.shown[1:] else [""]) + self.waiting


def new_material(look: str, depth: float, is_colored: bool = False) -> Any:
    material = materials.material_for(look, depth, is_colored=is_colored)
    material[authorship.MADE_HERE] = True
    return material


def looks_of(surface: Object, domain: Object) -> list[str]:
    """By slot."""
    settings, looks, sources = domain.flotsam.domain, [], _sources()
    for name, look, token in _record(surface).shown or [Shown()]:
        found = {key: own.look for key, own in sources.items() if token and own.token == token}
        look = found.get(name) or next(iter(found.values()), look)
        looks.append(look if look in materials.LOOKS else settings.look)
    return [settings.look] if len(looks) == 1 and settings.is_property_set("look") else looks


def show_liquids(surface: Object, domain: Object, liquids: list[Shown]) -> None:
    """One for each slot; or none, for a surface without colours."""
    before = _record(surface)
    if DEPTH not in surface or (shown := _with_tokens(liquids, before.shown)) == before.shown:
        return
    held, tokens = [slot.material for slot in surface.material_slots], _Record(shown, []).tokens
    artists = {
        token: each
        for token, each in zip(before.tokens, held, strict=False)
        if each and authorship.is_artists_material(each, surface[DEPTH])
    }
    record, added = (
        _Record(shown, [each for each in artists if each not in tokens]),
        held[len(before.tokens) :],
    )
    surface.data.materials.clear()
    for material in (*map(artists.get, record.tokens), *added):
        surface.data.materials.append(material)
    remove_if_unused(list(set(held) - {*artists.values(), *added}))
    surface.pop(LIQUIDS, None)
    if any(record):
        surface[LIQUIDS] = json.dumps(record)
    _renew(surface, domain)


def show_looks(surface: Object, domain: Object) -> None:
    """Slots that the artist has added to a plain surface say that its materials are theirs."""
    if LIQUIDS in surface or len(surface.material_slots) <= 1:
        _renew(surface, domain)


def remove_if_unused(blocks: list[Any]) -> None:
    """In order, as one may be the last user of the next."""
    for block in blocks:
        if block and not block.users:
            bpy.data.batch_remove([block])


def _renew(surface: Object, domain: Object) -> None:
    for index, look in enumerate(looks_of(surface, domain)):
        if index == len(surface.material_slots):
            surface.data.materials.append(None)
        earlier = (slot := surface.material_slots[index]).material
        if not (earlier and authorship.is_artists_material(earlier, surface[DEPTH])):
            slot.material = None
            remove_if_unused([earlier])
            slot.material = new_material(look, surface[DEPTH], bool(_record(surface).shown))


def _sources() -> dict[str, Any]:
    """Each Liquid's and Inflow's settings, by name."""
    objects: list[Object] = list(bpy.data.objects)
    found = (obj for obj in objects if obj.flotsam.role in ("LIQUID", "INFLOW"))
    return {obj.name_full: role_settings(obj) for obj in found}


def _with_tokens(liquids: list[Shown], earlier: list[Shown]) -> list[Shown]:
    """A bake keeps an object's old name. A duplicate gives up the original's token."""
    sources, tokens, found = (
        _sources(),
        {each.source: each.token for each in earlier},
        list[Shown](),
    )
    for each in liquids:
        own = sources.get(each.source)
        if own and own.id_data.is_editable and own.token in ("", *(e.token for e in found)):
            own.token = uuid4().hex
        found.append(
            each._replace(token=(own and own.token) or tokens.get(each.source, each.source))
        )
    return found


def _record(surface: Object) -> _Record:
    shown, waiting = json.loads(surface.get(LIQUIDS, "[[], []]"))
    return _Record([Shown(*each) for each in shown], waiting)

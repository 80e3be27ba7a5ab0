"""The surface's material slots: one, or one for each liquid.

An artist's material stays with its liquid. While that is not shown, it waits in a further slot.
"""

import json
from typing import Any, NamedTuple
from uuid import uuid4

from ..data.objects import Object, all_objects, is_source, remove_if_unused, role_settings
from . import authorship
from .shading import materials

DEPTH = "flotsam_depth"  # This property also marks an object as Flotsam's.
LIQUIDS = "flotsam_liquids"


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
        """The token of each slot. A surface of one mesh counts as the domain's liquid."""
        return ([each.token for each in self.shown] if self.shown[1:] else [""]) + self.waiting


def looks_of(surface: Object, domain: Object) -> list[str]:
    """Return the look of each slot."""
    settings = domain.flotsam.domain
    sources = _sources()
    looks = []
    for name, look, token in _record(surface).shown or [Shown()]:
        found = {key: own.look for key, own in sources.items() if token and own.token == token}
        look = found.get(name) or next(iter(found.values()), look)
        looks.append(look if look in materials.LOOKS else settings.look)
    return [settings.look] if len(looks) == 1 and settings.is_property_set("look") else looks


def show_liquids(surface: Object, domain: Object, liquids: list[Shown]) -> None:
    """Give the surface a slot for each of the liquids. A surface without colours has no liquids."""
    before = _record(surface)
    if DEPTH not in surface or (shown := _with_tokens(liquids, before.shown)) == before.shown:
        return
    held = [slot.material for slot in surface.material_slots]
    artists = {
        token: each
        for token, each in zip(before.tokens, held, strict=False)
        if each and authorship.is_artists_material(each, surface[DEPTH])
    }
    record = _Record(shown, [each for each in artists if each not in _Record(shown, []).tokens])
    added = held[len(before.tokens) :]
    surface.data.materials.clear()
    for material in (*map(artists.get, record.tokens), *added):
        surface.data.materials.append(material)
    remove_if_unused(list(set(held) - {*artists.values(), *added}))
    surface.pop(LIQUIDS, None)
    if any(record):
        surface[LIQUIDS] = json.dumps(record)
    _renew(surface, domain)


def show_looks(surface: Object, domain: Object) -> None:
    """Renew the materials, unless the artist has added slots to a surface without colours."""
    if LIQUIDS in surface or len(surface.material_slots) <= 1:
        _renew(surface, domain)


def _renew(surface: Object, domain: Object) -> None:
    is_colored = bool(_record(surface).shown)
    for index, look in enumerate(looks_of(surface, domain)):
        if index == len(surface.material_slots):
            surface.data.materials.append(None)
        earlier = (slot := surface.material_slots[index]).material
        if not (earlier and authorship.is_artists_material(earlier, surface[DEPTH])):
            slot.material = None
            remove_if_unused([earlier])
            slot.material = authorship.stamped_material(look, surface[DEPTH], is_colored)


def _sources() -> dict[str, Any]:
    """Return each Liquid's and Inflow's settings, by name."""
    return {obj.name_full: role_settings(obj) for obj in all_objects() if is_source(obj)}


def _with_tokens(liquids: list[Shown], earlier: list[Shown]) -> list[Shown]:
    """Add tokens, because a bake keeps an object's old name. A duplicate gets a new token."""
    sources = _sources()
    tokens = {each.source: each.token for each in earlier}
    found: list[Shown] = []
    for each in liquids:
        own = sources.get(each.source)
        if own and own.id_data.is_editable and own.token in ("", *(e.token for e in found)):
            own.token = uuid4().hex
        token = (own and own.token) or tokens.get(each.source, each.source)
        found.append(each._replace(token=token))
    return found


def _record(surface: Object) -> _Record:
    shown, waiting = json.loads(surface.get(LIQUIDS, "[[], []]"))
    return _Record([Shown(*each) for each in shown], waiting)

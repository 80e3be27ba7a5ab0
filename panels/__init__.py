"""What the artist sees. These only draw."""

from typing import Any

import bpy

from . import baking, domain, menus, role

# The modules' order is that of the panels on the screen.
_MEMBERS = {**vars(role), **vars(domain), **vars(baking), **vars(menus)}
PANELS = [value for name, value in _MEMBERS.items() if "_PT_" in name]
_MENUS = [value for name, value in _MEMBERS.items() if "_MT_" in name]
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(PANELS + _MENUS)
_types: Any = bpy.types


def register() -> None:
    _register_classes()
    for host, draw in menus.ENTRIES.items():
        getattr(_types, host).append(draw)


def unregister() -> None:
    for host, draw in menus.ENTRIES.items():
        getattr(_types, host).remove(draw)
    _unregister_classes()

"""What the artist sees. These only draw."""

from typing import Any

import bpy

from . import baking, domain, menus, role

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (*role.PANELS, *domain.PANELS, *baking.PANELS, *menus.MENUS)
)
_types: Any = bpy.types


def register() -> None:
    _register_classes()
    for host, draw in menus.ENTRIES.items():
        getattr(_types, host).append(draw)


def unregister() -> None:
    for host, draw in menus.ENTRIES.items():
        getattr(_types, host).remove(draw)
    _unregister_classes()

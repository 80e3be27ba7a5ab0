"""Menus that set several properties at once, and read Custom once any of those is changed."""

import math
from collections.abc import Callable
from typing import Any

from bpy import props

Presets = dict[str, dict[str, float]]  # by label, the values by property

SEAS: Presets = {
    "Calm": {"vorticity": 0},
    "Choppy": {"vorticity": 1.25},
    "Rough": {"vorticity": 2.5},
}
# Scripts may rely on an item's number, so Custom keeps its place before the later ones.
LIQUIDS: Presets = {
    label: dict(zip(("density", "viscosity", "surface_tension", "clinging"), values, strict=False))
    for label, values in {
        "Water": (1000, 0.001, 0.072, 0),
        "Milk": (1030, 0.002, 0.045, 0),
        "Oil": (915, 0.08, 0.032, 0.2),
        "Honey": (1420, 10, 0.055, 0.6),
        "Chocolate": (1270, 4, 0.03, 0.8),
        "Custom": (),
        "Wine": (990, 0.0015, 0.047, 0),
        "Paint": (1250, 1.5, 0.035, 0.5),
        "Syrup": (1300, 0.15, 0.07, 0.3),
    }.items()
}
# A Liquid or an Inflow has the same presets without Clinging, which is the domain's alone.
OWN_LIQUIDS: Presets = {
    label: {name: value for name, value in values.items() if name != "clinging"}
    for label, values in LIQUIDS.items()
}
BODIES: Presets = {
    label: dict(zip(("density", "friction", "bounce", "mass"), (*values, 0), strict=True))
    for label, values in {
        "Foam": (30, 0.6, 0.2),
        "Cork": (240, 0.6, 0.3),
        "Wood": (500, 0.5, 0),
        "Ice": (917, 0.05, 0.1),
        "Plastic": (950, 0.3, 0.3),
        "Stone": (2600, 0.7, 0.1),
        "Steel": (7850, 0.4, 0.2),
    }.items()
}


def preset_menu(
    presets: Presets, tooltip: str, then: Callable[[Any, str], None] | None = None
) -> Any:
    """Make a menu that stores nothing. `then` is called with the group and the picked name."""
    presets = presets | {"Custom": {}}
    tables = list(presets.values())
    items: Any = [(label.upper(), label, "", k) for k, label in enumerate(presets)]

    def read(group: Any) -> int:
        for index, table in enumerate(tables):
            pairs = ((getattr(group, name), value) for name, value in table.items())
            if table and all(math.isclose(*pair, rel_tol=1e-5) for pair in pairs):
                return index
        return tables.index({})

    def pick(group: Any, index: int) -> None:
        if tables[index]:
            for name, value in tables[index].items():
                setattr(group, name, value)
            if then:
                then(group, items[index][0])

    listed: Any = sorted(items, key=lambda item: item[0] == "CUSTOM")
    return props.EnumProperty(
        name="Preset", description=tooltip, items=listed, get=read, set=pick, options=set()
    )

"""Write docs/settings.md from the properties, which are made from the settings' declarations."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import flotsam
from flotsam.bridge.settings import presets
from flotsam.bridge.settings.properties import ROLES, SETTINGS

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"
OPENING = """# Settings

`python tools/run.py python tools/settings_reference.py` writes this page from the declarations.

Lengths, speeds and masses are in the scene's units on an object, and in SI units in
[a script without Blender](scripting.md) and on the command line. ◆ marks what can be keyed.
"""


def page() -> str:
    lines, groups = [OPENING], _properties(bpy.types.Object)["flotsam"].fixed_type.properties
    for role, label, tooltip, _ in ROLES[1:]:
        lines += [f"## {label}\n", f"{tooltip}. In Python: `obj.flotsam.{role.lower()}`.\n"]
        lines += ["| setting | default | range | what it does |", "|---|---|---|---|"]
        lines += [*_rows(groups[role.lower()].fixed_type, SETTINGS[role].declarations()), ""]
    tables = {"Liquid": presets.LIQUIDS, "Body": presets.BODIES, "Sea": presets.SEAS}
    for title, table in tables.items():
        names = list(next(iter(table.values())))
        lines += [f"## {title} presets\n", _row("preset", *(f"`{name}`" for name in names))]
        lines += ["|---" * (len(names) + 1) + "|"]
        lines += [*(_row(label, *values.values()) for label, values in table.items() if values), ""]
    return "\n".join(lines)


def _properties(kind: Any) -> Any:
    return kind.bl_rna.properties


def _rows(group: Any, declarations: dict[str, Any]) -> Iterator[str]:
    for each in _properties(group):
        if each.is_hidden or not each.is_runtime:
            continue
        default, span, text = "", "", each.description
        if each.identifier in declarations:
            value, declared = declarations[each.identifier]
            default = (
                f"{value:,} {declared.unit}" if type(value) is int else f"{value} {declared.unit}"
            )
            span = "" if declared.low is None else f"{declared.low:,.9g} to {declared.high:,.9g}"
            text += " ◆" * declared.is_keyable
        elif each.type in ("INT", "FLOAT"):
            default, span = f"{each.default:,g}", f"{each.hard_min:,.9g} to {each.hard_max:,.9g}"
        for item in getattr(each, "enum_items", ()):
            text += f"<br>`{item.identifier}` {item.description}".rstrip()
        yield _row(f"{each.name}<br>`{each.identifier}`", default.strip(), span, text)


def _row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    flotsam.register()
    PAGE.write_text(page(), encoding="utf-8")

"""All the shaders' declarations, by name. WGSL has no imports, so they share one namespace."""

import re
from collections.abc import Iterator
from dataclasses import fields
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ....geometry.bvh import LEAF
from ....model.particles import Particles
from . import constants
from .printer import Printer

SOLVER = Path(__file__).parents[3]
_START = r"(?:fn|struct|const|var<\w+>) "
_SCALARS = {"float32": "f32", "uint32": "u32", "int32": "i32"}


@cache
def declarations() -> dict[str, str]:
    """Gather the declarations, without their comments. Each must start a line."""
    written = (path.read_text(encoding="utf-8") for path in sorted(SOLVER.rglob("*.wgsl")))
    text = re.sub(r"//.*", "", "\n".join([*_constants(), _attributes(), *_printed(), *written]))
    found: dict[str, str] = {}
    for declaration in re.split(rf"(?m)^(?={_START})", text)[1:]:
        name = re.findall(r"\w+", declaration.split(" ", 1)[1])[0]
        if name in found:
            raise ValueError(f"The shaders declare {name} twice")
        found[name] = declaration.strip()
    return found


def formulas() -> Iterator[Any]:
    """Find every `formula` and `primitive` in the solver."""
    for path in sorted(SOLVER.rglob("*.py")):
        text = path.read_text(encoding="utf-8")
        for name in re.findall(r"(?m)^@(?:formula|primitive)\ndef (\w+)", text):
            yield getattr(_module_at(path), name)


def attribute_names() -> list[str]:
    """Name the particle arrays that are members of `Attributes`."""
    return [each.name for each in fields(Particles) if each.name not in ("position", "velocity")]


def members(text: str) -> list[tuple[str, str]]:
    """List the names and types in a struct's body, or in a list of parameters."""
    return re.findall(r"(\w+): (\w+(?:<.*?>(?!, \w+>))?)", text)


def _module_at(path: Path) -> ModuleType:
    names = path.relative_to(SOLVER).with_suffix("").parts
    return import_module("...." + ".".join(names), __package__)


def _printed() -> list[str]:
    printers = [Printer(each) for each in formulas() if each.is_printed]
    functions = [each.function() for each in printers]
    return functions + sorted({struct for each in printers for struct in each.structs})


def _constants() -> Iterator[str]:
    numbers = vars(constants) | {"LEAF": LEAF}
    for path in sorted(SOLVER.rglob("parameters.py")):
        numbers |= vars(_module_at(path))
    for name, value in numbers.items():
        if name.isupper():
            text = f"vec{len(value)}f{value}" if isinstance(value, tuple) else repr(value)
            yield f"const {name} = {text};"


def _attributes() -> str:
    """Declare the particles' arrays as a struct. What is not one 32-bit number is bare words."""
    declared = {each.name: each.metadata for each in fields(Particles)}
    lines = []
    for name in attribute_names():
        dtype = np.dtype((declared[name]["dtype"], declared[name]["shape"]))
        words = f"array<u32, {-(-dtype.itemsize // 4)}>"
        lines.append(f"{name}: {_SCALARS.get(dtype.name, words)}")
    return f"struct Attributes {{ {', '.join(lines)} }}"

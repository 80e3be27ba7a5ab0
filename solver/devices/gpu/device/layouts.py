"""WGSL's types as NumPy's, laid out as the specification's section "Memory Layout" says."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from . import constants
from .library import declarations, members

Dtype = np.dtype[Any]


def buffer_type(name: str) -> str:
    return declarations()[name].partition(": ")[2].rstrip(";")


@cache
def element_of(buffer: str) -> Dtype:
    """Return the type of a buffer's element. A struct ends before its array of no set length."""
    return _layout(re.sub(r"^array<(.*)>$", r"\1", buffer_type(buffer)))[0]


def struct_of(named_types: Iterable[tuple[str, str]], least: int = 4) -> tuple[Dtype, int]:
    """Return a struct's layout and alignment. No member is aligned to under `least` bytes."""
    names, formats, offsets = [], [], []
    end = 0
    most = 4
    for name, wgsl_type in named_types:
        dtype, alignment = _layout(wgsl_type)
        alignment = max(alignment, least)
        names.append(name)
        formats.append(dtype)
        offsets.append(end + -end % alignment)
        end = offsets[-1] + dtype.itemsize
        most = max(most, alignment)
    size = end + -end % most
    layout = np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})
    return layout, most


@cache
def _layout(wgsl_type: str) -> tuple[Dtype, int]:
    """Return a type's layout and alignment. A matrix's columns are padded to four numbers."""
    if scalar := re.fullmatch(r"(?:atomic<)?([fiu])32>?", wgsl_type):
        return np.dtype(f"{scalar[1]}4"), 4
    if vector := re.fullmatch(r"vec(\d)([fiu])", wgsl_type):
        return np.dtype((f"{vector[2]}4", int(vector[1]))), 8 if vector[1] == "2" else 16
    if wgsl_type == "mat3x3f":
        return np.dtype(("f4", (3, 4))), 16
    if array := re.fullmatch(r"array<(.*?)(?:, (\w+))?>", wgsl_type):
        element, alignment = _layout(array[1])
        length = array[2] or "0"
        return np.dtype((element, (int(vars(constants).get(length) or length),))), alignment
    return struct_of(members(declarations()[wgsl_type].partition("{")[2]))

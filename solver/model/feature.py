"""What a feature tells a scene about itself, and how the folders in `features/` are found.

Nothing here loads Numba, so that Blender can check a scene at once.
"""

import pkgutil
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from inspect import getmembers, isclass
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import features as package
from ..definitions.arrays import Floats
from ..errors import Problem
from ..parts import Tank

if TYPE_CHECKING:
    from .description import Description


class OpenBoundary(NamedTuple):
    """In place of the tank's walls, ghost particles that nothing moves hold the liquid in."""

    source: int  # whose liquid the ghosts are made of
    reach: Tank  # all that the liquid may come to
    half_space: float  # half the side of the cube that it can travel in, in spacings


class Feature:
    """A folder's `feature.py` defines one subclass, which overrides what it needs.

    Only `is_used` is asked of a scene that does not use the feature.
    """

    label = "a feature"  # It completes the sentence 'Domain "Tank" has ...'.
    brings_liquid = False  # If so, the scene needs no Liquid that holds particles.
    moves_tank = False  # If so, a part that lies outside the tank may yet come in.

    def is_used(self, scene: "Description") -> bool:
        return True

    def completed(self, scene: "Description") -> dict[str, Any]:
        """Return the arguments that it replaces as the scene is made."""
        return {}

    def check_parts(self, scene: "Description") -> Iterable[Problem]:
        """Check its own parts, before the spacing or a volume is worked out from them."""
        return ()

    def check(self, scene: "Description") -> Iterable[Problem]:
        """Check how it fits into a scene whose parts and size are sound."""
        return ()

    def seconds_before(self, scene: "Description") -> float:
        """Return how long the liquid that it brings has been simulated for already."""
        return 0.0

    def first_volume(self, scene: "Description") -> float:
        """Estimate the cubic metres of liquid that it adds to the first frame."""
        return 0.0

    def later_volume(self, scene: "Description") -> float:
        """Estimate the most cubic metres that it adds after the first frame."""
        return 0.0

    def speeds(self, scene: "Description") -> Iterable[float]:
        """Give the speeds at which it drives the liquid, in metres a second."""
        return ()

    def open_boundary(self, scene: "Description") -> OpenBoundary | None:
        return None

    def far_parts(self, scene: "Description") -> Iterable[Any]:
        """Give those of its parts that are sure never to act on the liquid."""
        return ()

    def moved(self, scene: "Description", move: Floats) -> dict[str, Any]:
        """Return the arguments that a rigid move (4, 4) changes in a way that none declares."""
        return {}

    def pre_rolled(self, scene: "Description", changed: dict[str, Any], seconds: Floats) -> None:
        """Amend the arguments that a pre-roll has `changed`. `seconds` are its frames' lengths."""

    def for_live(self, scene: "Description", frames: int) -> dict[str, Any]:
        """Return the arguments that it replaces so that it goes on for so many frames of Live."""
        return {}


@cache
def features() -> dict[str, Feature]:
    """Return every folder's feature by the folder's name, in alphabetical order."""
    names = sorted(each.name for each in pkgutil.iter_modules(package.__path__))
    modules = {name: _module(name, "feature") for name in names}
    return {name: subclass_in(e, Feature)() if e else Feature() for name, e in modules.items()}


def subclass_in(module: ModuleType, base: type[object]) -> Any:
    """Return the one subclass of `base` that a module defines."""
    classes = (each for _, each in getmembers(module, isclass) if issubclass(each, base))
    found = [each for each in classes if each.__module__ == module.__name__]
    if len(found) != 1:
        raise TypeError(f"{module.__name__} must define one subclass of {base.__name__}")
    return found[0]


def modules_of(scene: "Description", file: str) -> Iterator[ModuleType]:
    """Import the file of this name from each of a scene's features that has one."""
    return filter(None, (_module(name, file) for name in scene.features))


def _module(folder: str, file: str) -> ModuleType | None:
    name = f"{package.__name__}.{folder}.{file}"
    return import_module(name) if find_spec(name) else None

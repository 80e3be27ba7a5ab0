"""Scenes built by code, for the Add menu and the demo."""

from collections.abc import Callable
from typing import NamedTuple

from ..bridge.data.objects import Context, Object
from ..bridge.setup.quick import make_active
from . import pouring, scenes
from .stage import Stage


class Example(NamedTuple):
    label: str
    tooltip: str
    build: Callable[[Stage], Object]  # returns the domain
    stills: tuple[int, int]  # the frames that the demo renders


EXAMPLES = {
    "crates": Example(
        "Dam Break with Crates", "A wave carries stacked crates away", scenes.crates, (15, 65)
    ),
    "cubes": Example(
        "Cubes in a Pool", "Cubes splash, tumble and end afloat", scenes.cubes, (15, 65)
    ),
    "sculptures": Example(
        "Toppling Sculptures", "A wave knocks statues over", scenes.sculptures, (14, 44)
    ),
    "obstacles": Example(
        "Dam Break with Obstacles",
        "WCSPH with individual steps, round pillars",
        scenes.obstacles,
        (16, 40),
    ),
    "ship": Example(
        "Ship in a Rough Sea", "PBF with a wave maker and vorticity", scenes.ship, (160, 220)
    ),
    "wheel": Example("Water Wheel", "A stream turns a hinged wheel", pouring.wheel, (73, 43)),
    "glass": Example(
        "Glass with Ice", "Ice cubes rise as a glass is filled", pouring.glass, (62, 108)
    ),
    "chocolate": Example(
        "Chocolate over Text", "A thick liquid from a moving tap", pouring.chocolate, (90, 58)
    ),
}


def add_example(context: Context, name: str) -> Object:
    """Build an example in a collection of its own, and make its domain the active object."""
    example = EXAMPLES[name]
    stage = Stage(context, example.label)
    domain = example.build(stage)
    stage.finish()
    make_active(context, domain)
    return domain

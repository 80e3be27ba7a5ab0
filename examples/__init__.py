"""Scenes built by code, for the Add menu and the demo."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from ..bridge.data.objects import Context, Object
from ..bridge.setup.quick import make_active
from . import floods, looks, pools, seas, tabletop
from .stage import Stage


class Example(NamedTuple):
    label: str
    tooltip: str
    build: Callable[[Stage], None]
    stills: tuple[int, ...]  # the frames that the demo renders
    world: Callable[[], Any] = looks.sky


_in_studio = partial(Example, world=looks.studio)
# Files store an example's place in this list.
EXAMPLES = {
    "crates": Example(
        "Dam Break with Crates", "A wave carries stacked crates away", floods.crates, (24,)
    ),
    "cubes": Example(
        "Cubes in a Pool", "Cubes splash, tumble and end afloat", pools.cubes, (15, 65)
    ),
    "sculptures": Example(
        "Toppling Sculptures", "A wave knocks statues over", floods.sculptures, (12, 30)
    ),
    "obstacles": Example(
        "Dam Break with Obstacles",
        "WCSPH with individual steps, round pillars",
        floods.obstacles,
        (13, 30),
    ),
    "ship": Example(
        "Ship in a Rough Sea", "PBF with a wave maker and vorticity", pools.ship, (160, 200)
    ),
    "wheel": Example("Water Wheel", "A stream turns a hinged wheel", pools.wheel, (73, 43)),
    "glass": _in_studio(
        "Glass with Ice", "Ice cubes rise as a glass is filled", tabletop.glass, (120, 56)
    ),
    "chocolate": _in_studio(
        "Chocolate over Text", "A thick liquid from a moving tap", tabletop.chocolate, (90, 58)
    ),
    "crown": _in_studio("Milk Crown", "A ball hits milk, in slow motion", tabletop.crown, (26, 14)),
    "wine": _in_studio("Wine", "A bottle fills a glass", tabletop.wine, (46, 14)),
    "street": Example(
        "Flooded Street", "A flood sweeps parked cars along", floods.street, (44, 68)
    ),
    "cocktail": _in_studio(
        "Layered Cocktail", "Ice falls into three liquids", tabletop.cocktail, (60, 9)
    ),
    "paints": _in_studio(
        "Two Paints", "Blue and yellow paint are poured together", tabletop.paints, (60, 24)
    ),
    "boat": Example(
        "Motor Boat", "A boat crosses a swell, out to the horizon", seas.motor_boat, (150, 60)
    ),
    "buoy": Example("Moored Buoy", "A buoy rides on its rope in a current", seas.buoy, (120, 60)),
    "logo": Example(
        "Letters of Water", "Guides fill a word, and lead a stream up a helix", pools.logo, (96, 20)
    ),
}


def add_example(context: Context, name: str) -> Object:
    """Build an example in a collection of its own, and make its domain the active object."""
    example = EXAMPLES[name]
    stage = Stage(context, example.label)
    example.build(stage)
    stage.finish()
    make_active(context, stage.domain)
    return stage.domain

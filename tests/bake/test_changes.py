"""An argument or a group that a scene gains is compared, renamed and moved as it is declared."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import pytest
from flotsam.bake.store.changes import changes, continued, out_of_reach
from flotsam.bake.store.moving import moved_rigidly
from flotsam.solver.definitions.arguments import POINT, Argument, Name, SolidName, by_frame
from flotsam.solver.definitions.arrays import Floats
from flotsam.solver.geometry.rotations import pose_of
from flotsam.solver.geometry.shapes import box
from flotsam.solver.scene import Body, Liquid, Outflow, Scene, Tank
from flotsam.solver.settings import DomainSettings, Triple


@dataclass(frozen=True, eq=False)
class Heater:
    name: Name
    watts: Annotated[Floats, by_frame()]
    holder: SolidName
    place: Annotated[Triple, POINT] = (0.5, 0.5, 0.5)


@dataclass(frozen=True, eq=False)
class Heated(Scene):
    heaters: tuple[Heater, ...] = ()
    warmth: Annotated[float, Argument(label="Room Temperature")] = 20.0


def heated(name="Coil", watts=(1, 2, 3), pot="Pot", **others):
    return Heated(
        Tank.between((0, 0, 0), (1, 1, 1)),
        liquids=(Liquid("Water", box((0, 0, 0), (1, 1, 0.3))),),
        bodies=(Body(pot, box((0.4, 0.4, 0.5), (0.6, 0.6, 0.7))),),
        settings=DomainSettings(spacing=0.1, frame_end=3),
        heaters=(Heater(name, np.array(watts, float), pot),),
        **others,
    )


def test_a_new_argument_and_a_new_group_are_compared():
    assert changes(heated(), heated(warmth=5.0), 3) == ["Room Temperature"]
    assert changes(heated(), heated(watts=(1, 2, 9)), 3) == ["Coil"]
    assert changes(heated(), heated(watts=(1, 2, 9)), 2) == []


def test_a_new_group_is_renamed_along_with_the_solid_that_it_names():
    renamed = heated("Element", pot="Pan")
    assert changes(heated(), renamed, 3) == []
    (heater,) = continued(heated(), renamed, 3).heaters
    assert (heater.name, heater.holder) == ("Coil", "Pot")


def test_a_new_group_is_moved():
    (heater,) = moved_rigidly(heated(), pose_of(np.array([1.0, 2, 3]))).heaters
    assert heater.place == pytest.approx((1.5, 2.5, 3.5))


def test_an_outflow_that_passes_through_the_tank_between_two_frames_is_within_reach():
    drain = Outflow("Drain", box((-2, 0.4, 0), (-1.8, 0.6, 0.2)))
    assert out_of_reach(heated(outflows=(drain,))) == {"Drain"}
    poses = np.array([pose_of(np.array([x, 0, 0.0])) for x in (0, 4, 4)])
    assert out_of_reach(heated(outflows=(replace(drain, poses=poses),))) == set()

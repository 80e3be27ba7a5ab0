"""A block slides as Coulomb's law says, whatever else is in the tank."""

from dataclasses import replace

import pytest
from flotsam.solver.geometry.shapes import ball, box
from flotsam.solver.scene import Body, Liquid
from flotsam.solver.settings import BodySettings
from scenes import G, cuboid, path_of, pool, run


@pytest.mark.parametrize("others", [(), (Body("Ball", ball((2.5, 0.2, 0.1), 0.1, 16)),)], ids=len)
def test_a_crate_slides_the_same_way_beside_a_round_body(others):
    centre, speed, friction = (0.4, 0.5, 0.1), 3, 0.5
    crate = Body("Crate", cuboid(centre, (0.4, 0.3, 0.2)), BodySettings(velocity=(speed, 0, 0)))
    scene = pool((3, 1, 0.6), 0.1, 0.05, 20, [crate, *others])
    scene = replace(scene, liquids=(Liquid("Puddle", box((2.8, 0.8, 0), (3, 1, 0.1))),))
    way = path_of(run(scene), centre)[-1, 0] - centre[0]
    assert way == pytest.approx(speed**2 / (2 * friction * G), rel=0.01)

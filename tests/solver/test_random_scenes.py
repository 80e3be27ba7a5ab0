"""Random small scenes end in a finite bake that leaks nothing, or in a clear refusal."""

import re

import numpy as np
import pytest
from flotsam import FlotsamError
from flotsam.solver.geometry.bvh import contains
from flotsam.solver.geometry.mesh import transform
from flotsam.solver.geometry.rotations import pose_of, rotation_matrix
from flotsam.solver.geometry.shapes import ball, hull, lathe
from flotsam.solver.scene import Inflow, Liquid, Obstacle, Scene, Tank
from flotsam.solver.settings import DomainSettings
from jobs import written
from scenes import METHODS, G, body, cuboid


def random_scene(dice, size):
    def shape(low, high):
        a, b, c = dice.uniform(low, high, 3) * size
        shapes = [cuboid((0, 0, 0), (a, b, c)), ball((0, 0, 0), a / 2, 12), hull(1.5 * a, b, c / 2)]
        cone = lathe([(0, -c / 2), (a / 2, -c / 2), (0, c / 2)], segments=9)
        pose = pose_of(dice.uniform(0.1, 0.9, 3) * size, rotation_matrix(dice.normal(size=3)))
        return [*shapes, cone][dice.integers(4)].transformed(pose)

    def some(most):
        return range(dice.integers(most + 1))

    settings = list(METHODS.values())[dice.integers(len(METHODS))]
    settings = settings | {
        "viscosity": size**1.5 * 10 ** dice.uniform(-3, 1.4),
        "use_whitewater": True,
    }
    return Scene(
        Tank.between((0, 0, 0), dice.uniform(0.7, 1.2, 3) * size),
        tuple(Liquid(f"Liquid {k}", shape(0.4, 1)) for k in range(dice.integers(1, 4))),
        tuple(Obstacle(f"Obstacle {k}", shape(0.05, 0.6)) for k in some(2)),
        tuple(body(shape(0.1, 0.4), 10 ** dice.uniform(1.3, 3.9), f"Body {k}") for k in some(3)),
        DomainSettings(spacing=size / 14, frame_end=10, **settings),
        fps=16 / size**0.5,
        inflows=tuple(Inflow("Inflow", shape(0.15, 0.25), np.array([size**0.5])) for _ in some(1)),
    )


@pytest.mark.parametrize("seed", range(16))
def test_a_random_scene(seed, tmp_path):
    dice = np.random.default_rng(seed)
    size, refusal = 10 ** dice.uniform(-1.3, 1.7), ""
    try:
        cache = written(tmp_path, scene := random_scene(dice, size))
    except FlotsamError as error:
        refusal = str(error)
    if refusal:
        assert re.search(r"lies (outside|inside the solid) .*; move|has no volume inside", refusal)
        return
    last, moves = cache.particles(10), cache.moves(10)
    assert len(last.id) == len(cache.particles(1).id) + cache.stats(10)["emitted"]
    assert ((last.position > 0) & (last.position < scene.tank.size)).all()
    assert not any(
        contains(each.mesh, last.position.astype(float)).any() for each in scene.obstacles
    )
    for each in scene.bodies:
        assert not contains(
            each.mesh, transform(np.linalg.inv(moves[each.name]), last.position)
        ).any()
    assert np.quantile(np.linalg.norm(last.velocity, axis=1), 0.95) < 2 * (2 * G * size) ** 0.5
    assert np.isfinite(cache.surface(10).vertices).all()
    assert np.isfinite(cache.whitewater(10).position).all()

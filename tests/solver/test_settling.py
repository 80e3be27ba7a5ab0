"""Which liquid is brought to rest before the first frame, and which keeps its modelled shape."""

from dataclasses import replace

import numpy as np
import pytest
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.shapes import box, lathe
from flotsam.solver.model.units import Units
from flotsam.solver.scene import Liquid, Obstacle
from flotsam.solver.stepping.filling.fill import fill
from scenes import G, pool, run

SPACING, MIDDLE = 0.04, (0.4, 0.4, 0)


def scene_of(liquid, *solids, size=(0.8, 0.8, 0.6), frames=1, **settings):
    obstacles = [Obstacle(f"Solid {index}", mesh) for index, mesh in enumerate(solids)]
    scene = pool(size, 0.1, SPACING, frames, obstacles=obstacles, **settings)
    return replace(scene, liquids=(Liquid("Water", liquid),))


def drum(radius, depth):
    return lathe([(0, 0.2), (radius, 0.2), (radius, 0.2 + depth), (0, 0.2 + depth)], MIDDLE)


def dish(radius, hole=0.0):
    return lathe([(hole, 0.2), (radius, 0.2), (radius, 0.55)], MIDDLE)


def letter(depth):
    strokes = [((0.2, 0.2, 0), (0.32, 0.6, depth)), ((0.32, 0.2, 0), (0.56, 0.32, depth))]
    return scene_of(Mesh.joined([box(*each) for each in strokes]))


def is_as_filled(scene, frame):
    """Whether the frame has the lattice's particles, in its places."""
    units = Units(scene)
    ((mass, _),) = fill(scene, units)
    filled = mass.position[:, :3] @ units.to_world[:3, :3].T + units.to_world[:3, 3]
    return filled.shape == frame.position.shape and np.allclose(
        np.sort(filled, axis=0), np.sort(frame.position, axis=0), atol=1e-5
    )


FREE = {
    "a letter": letter,
    "a dam in a flume": lambda depth: scene_of(box((0, 0, 0), (5, 0.12, depth)), size=(6, 0.12, 1)),
    "a puddle in a wide dish": lambda depth: scene_of(drum(0.16, depth), dish(0.36)),
    "a dish with a hole": lambda depth: scene_of(drum(0.24, depth), dish(0.24, hole=0.05)),
    "a tank with an open side": lambda depth: scene_of(
        box((0, 0, 0), (0.8, 0.8, depth)), use_wall_pos_y=False
    ),
}
HELD = {
    "a tank": lambda depth: scene_of(box((0, 0, 0), (0.5, 0.4, depth)), size=(0.5, 0.4, 0.6)),
    "a dish": lambda depth: scene_of(drum(0.25, depth), dish(0.25)),
    "a dish that it pokes out of": lambda depth: scene_of(drum(0.26, depth), dish(0.25)),
    "a cracked wall": lambda depth: scene_of(
        box((0, 0, 0), (0.3, 0.8, depth)),
        box((0.3, -1, -1), (0.31, 0.41, 0.5)),
        box((0.3, 0.425, -1), (0.31, 2, 0.5)),
    ),
    "a leaning tank": lambda depth: replace(
        letter(depth),
        liquids=(),
        gravity=(1.2, -0.7, -9.7),
        settings=replace(letter(depth).settings, fill_level=0.08 + depth),
    ),
}


@pytest.mark.parametrize("layers", [1.3, 2, 3])
@pytest.mark.parametrize("name", FREE)
def test_liquid_with_room_to_run_into_starts_as_it_was_modelled(name, layers):
    scene = FREE[name](layers * SPACING)
    assert is_as_filled(scene, run(scene)[0])


@pytest.mark.parametrize("layers", [1.3, 3])
@pytest.mark.parametrize("name", HELD)
def test_a_shallow_pool_is_settled(name, layers):
    scene = HELD[name](layers * SPACING)
    frames = run(replace(scene, settings=replace(scene.settings, frame_end=6)))
    assert not is_as_filled(scene, frames[0])
    speed = np.median(np.linalg.norm(frames[-1].velocity, axis=1))
    assert speed < 0.03 * np.sqrt(G * layers * SPACING)


@pytest.mark.parametrize(
    "other",
    [box((0.9, 0.2, 0), (1.1, 0.5, 0.09)), box((0.3, 0.3, 0.55), (0.5, 0.5, 0.75))],
    ids=["a puddle", "a drop"],
)
def test_a_pool_is_settled_beside_free_liquid_of_the_same_mesh(other):
    scene = scene_of(Mesh.joined([drum(0.25, 0.16), other]), dish(0.25), size=(1.2, 0.8, 0.8))
    first, *_, last = run(replace(scene, settings=replace(scene.settings, frame_end=4)))
    low, high = other.bounds
    is_free = (first.position[:, 0] > 0.7) | (first.position[:, 2] > 0.5)
    assert is_free.sum() == pytest.approx(other.signed_volume / SPACING**3, rel=0.3)
    assert ((first.position[is_free] > low) & (first.position[is_free] < high)).all()
    assert len(np.unique(first.position[~is_free, 2].round(4))) > 50  # It is no lattice.
    speed = np.median(np.linalg.norm(last.velocity[~is_free], axis=1))
    assert speed < 0.03 * np.sqrt(G * 0.16)

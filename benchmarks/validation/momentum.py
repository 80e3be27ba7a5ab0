"""A blob strikes a free body off centre, without gravity, far from any wall."""

from dataclasses import replace

import numpy as np
from flotsam.solver.geometry.shapes import ball
from flotsam.solver.scene import Liquid
from flotsam.solver.simulation import Simulation
from measures import Figure
from scenes import body, cuboid, pool

SIDE, SPACING, START = 0.4, 0.04, np.array([4.0, 4.15, 4.0])


def momenta(simulation, density):
    """Return all linear momentum, all angular about `START`, and the body's own along x."""
    frame, mass = simulation.frame(), density * SIDE**3
    velocity, spin = simulation.stepper.solids.poses.velocity[-1].reshape(2, 3)
    own, arm = mass * velocity * SPACING, (frame.moves[0] @ (*START, 1))[:3] - START
    liquid = frame.velocity.astype(float) * 1000 * SPACING**3
    angular = np.cross(frame.position - START, liquid).sum(axis=0) + np.cross(arm, own)
    return liquid.sum(axis=0) + own, angular + mass * SIDE**2 / 6 * spin, own[0]


def collision(settings):
    errors = []
    for density in (100, 2000):
        scene = pool((8, 8, 8), 1, SPACING, 13, [body(cuboid(START, SIDE), density)], **settings)
        blob = Liquid("Blob", ball((3.5, 4, 4), 0.25), (2, 0, 0))
        simulation = Simulation(replace(scene, liquids=(blob,), gravity=(0, 0, 0)))
        before = momenta(simulation, density)
        for _ in range(12):
            simulation.advance()
        after = momenta(simulation, density)
        assert after[2] > 0.05 * before[0][0], "the blob missed"
        errors.append(
            [np.linalg.norm(after[k] - before[k]) / np.linalg.norm(before[k]) for k in (0, 1)]
        )
    linear, angular = 100 * np.max(errors, axis=0)
    yield Figure("Linear momentum lost, %", linear, 0.5)
    yield Figure("Angular momentum lost, %", angular, 2)


CASES = (collision,)

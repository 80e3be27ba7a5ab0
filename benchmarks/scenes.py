"""Small scenes, and ways to read their results, for the benchmarks and the tests."""

from dataclasses import replace

import numpy as np
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.shapes import box
from flotsam.solver.scene import Body, Liquid, Obstacle, Scene, Tank
from flotsam.solver.settings import BodySettings, DomainSettings
from flotsam.solver.simulation import Simulation
from reference import SPACING, TANK, WATER

G = 9.81
METHODS = {
    "DFSPH": {"method": "DFSPH"},
    "WCSPH": {"method": "WCSPH"},
    "WCSPH, individual": {"method": "WCSPH", "time_stepping": "INDIVIDUAL"},
    "PBF": {"method": "PBF"},
}
SEA_TANK, SEA_WATER = (2.4, 1.6, 2.0), (1.25, 1.6, 0.75)


def column(size, water, spacing, frames, bodies=(), obstacles=(), fps=24, **settings):
    """Make a tank from the origin to `size`, with a box of water from the origin to `water`."""
    tank, liquid = Tank.between((0, 0, 0), size), Liquid("Water", box((0, 0, 0), water))
    domain = DomainSettings(spacing=spacing, frame_end=frames, **settings)
    return Scene(tank, (liquid,), tuple(obstacles), tuple(bodies), domain, fps=fps)


def pool(size, depth, spacing, frames=24, bodies=(), obstacles=(), **settings):
    return column(size, (*size[:2], depth), spacing, frames, bodies, obstacles, **settings)


def dam(spacing=0.04, frames=12, bodies=(), obstacles=(), **settings):
    return column((1.6, 0.4, 1), (0.48, 0.4, 0.48), spacing, frames, bodies, obstacles, **settings)


def reference_dam(spacing=SPACING, frames=25, tank=TANK, size=1, **settings):
    return column(*np.multiply((tank, WATER), size), spacing * size, frames, **settings)


def meshed(scene):
    """Make the tank a mesh obstacle, which is sampled, and move the domain's walls away."""
    size, margin = scene.tank.size, 3 * scene.spacing
    walls = box((0, 0, 0), size)
    upright = walls.corners[:, :, 2].min(axis=1) < size[2]  # With a lid, it would be a solid.
    tank = Obstacle("Tank", Mesh(walls.vertices, walls.triangles[upright]))
    return replace(
        scene, tank=Tank.between((-margin,) * 3, size + (margin, margin, 0)), obstacles=(tank,)
    )


def spacing_for(particles):
    """Return the spacing at which the reference dam break has so many particles."""
    return float(np.prod(WATER) / particles) ** (1 / 3)


def sea(vorticity, spacing=0.05, size=1, seconds=8, fps=24, **settings):
    """Make a dam break of 12,000 particles. At another size, lengths and times are to scale."""
    boxes = np.multiply((SEA_TANK, SEA_WATER), size)
    frames = round(fps * seconds * size**0.5) + 1
    return column(*boxes, spacing * size, frames, fps=fps, vorticity=vorticity, **settings)


def sea_state(scene, frames):
    """Return the kinetic energy, roughness and share of spray late in a run, by the depth.

    Roughness is the RMS height of 12 by 8 columns. Spray flies a quarter depth above its column.
    """
    length, width, _ = scene.tank.size
    depth, states = scene.liquid_volume / (length * width), []
    for frame in frames[len(frames) * 5 // 8 :]:
        x, y, z = frame.position.T
        cell = (x / length * 12).astype(int) * 8 + (y / width * 8).astype(int)
        height = np.bincount(cell, minlength=96) * 96 / len(z)
        kinetic = (frame.velocity**2).sum(axis=1).mean() / (2 * G * depth)
        states.append((kinetic, height.std(), (z / depth > height[cell] + 0.25).mean()))
    return np.mean(states, axis=0)


def body(mesh, density, name="Body"):
    return Body(name, mesh, BodySettings(density=density))


def cuboid(centre, size):
    return box(np.subtract(centre, np.divide(size, 2)), np.add(centre, np.divide(size, 2)))


def run(scene):
    return list(Simulation(scene).frames())


def run_side_by_side(scenes):
    """Take a frame of each in turn, so that a machine's changing pace touches all alike."""
    by_frame = zip(*(Simulation(each).frames() for each in scenes), strict=True)
    return list(zip(*by_frame, strict=True))


def solve_seconds(frames):
    return sum(frame.stats["solve_s"] for frame in frames)


def mean_stat(frames, name):
    return np.average([f.stats[name] for f in frames], weights=[f.stats["steps"] for f in frames])


def energy(frame):
    """Return the liquid's potential and kinetic energy, in J/kg."""
    return (G * frame.position[:, 2] + (frame.velocity**2).sum(axis=1) / 2).mean()


def front(frame):
    """Return how far the liquid has run along x, stray drops apart."""
    return np.quantile(frame.position[:, 0], 0.997)


def path_of(frames, point, index=0):
    """Return where a point of a body is on each frame."""
    return np.array([(frame.moves[index] @ (*point, 1))[:3] for frame in frames])

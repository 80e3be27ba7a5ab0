"""Each force changes the velocities alike on both devices.

The forces are found in the table of stages, so a new one is compared as soon as a scene here or in
benchmarks/same_bits.py has it, and fails the test until then. `-rP` prints the figures.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest
from flotsam.solver import stages
from flotsam.solver.devices.gpu.coupling import request_impulses
from flotsam.solver.geometry.rotations import pose_of
from flotsam.solver.geometry.shapes import ball
from flotsam.solver.scene import Field, Fluid, Inflow, Liquid
from flotsam.solver.simulation import Simulation
from same_bits import scenes_for
from scenes import cuboid, dam

LIMIT = 0.01  # The RMS difference between the devices, over the RMS of the change.
# These iterate differently on the two devices, so they are skipped. test_gpu.py compares them.
SOLVES = {"methods.dfsph.solve_pressure", "methods.pbf.solve_constraints", "methods.common.move"}
# These run, and change no velocity. Every other stage of both devices counts as a force.
NOT_FORCES = {
    "methods.common.sort_particles",
    "methods.common.update_neighbours",
    "features.liquids.find_interfaces",
    "features.outflows.remove",
}


def blobs(**settings):
    """Without gravity there is no pressure, which would hide a weak force in the same stage."""
    shapes = (
        ball((0.2, 0.2, 0.5), 0.15),
        cuboid((0.7, 0.2, 0.5), 0.25),
        cuboid((1.2, 0.2, 0.1), 0.2),
    )
    liquids = tuple(Liquid(str(k), mesh, (0.1, 0, 0)) for k, mesh in enumerate(shapes))
    return replace(dam(**settings), liquids=liquids, gravity=(0, 0, 0))


def in_field(settings, kind, **form):
    values = np.array([[3, 2, 1, 0.5, 1, 1, 0.1, np.inf, 0.5, 0.1, 80]], float)
    field = Field(kind, kind, pose_of(np.full(3, 0.3))[None], values, **form)
    return replace(blobs(**settings), fields=(field,))


def with_oil(settings):
    scene = blobs(**settings)
    oil = Liquid("Oil", cuboid((0.7, 0.2, 0.5), 0.15), fluid=Fluid(800, surface_tension=20))
    return replace(scene, liquids=(oil, *scene.liquids))


def lone_forces(settings):
    """By name, scenes in which one term is nearly all that its stage does."""
    submerged = Inflow("Tap", cuboid((0.7, 0.2, 0.5), (0.16, 0.16, 0.01)), np.array([1.5]))
    scenes = {
        "nozzle": replace(blobs(**settings), inflows=(submerged,)),
        "vorticity": replace(blobs(vorticity=2, **settings), gravity=(0, 0, -9.81)),
        "tension": blobs(surface_tension=20, **settings),
        "adhesion": blobs(clinging=2, **settings),
        "force": in_field(settings, "FORCE", shape="LINE", falloff="TUBE"),
        "wind": in_field(settings, "WIND", shape="PLANE", side=1),
        "vortex": in_field(settings, "VORTEX", falloff="CONE"),
        "turbulence": in_field(settings, "TURBULENCE"),
        "drag": in_field(settings, "DRAG"),
        "explicit viscosity": blobs(viscosity=0.3, **settings),
        "implicit viscosity": blobs(viscosity=200, **settings),
    }
    return scenes | ({"interface": with_oil(settings)} if settings["method"] == "DFSPH" else {})


def situations(method):
    """Yield the name of each scene, the scene, and a state of it in which the liquid moves."""
    for name, make in scenes_for(method).items():
        simulation = Simulation(make({"method": method}))
        while simulation.number < 5 or not len(simulation.stepper.backend):
            simulation.advance()
        yield name, simulation.scene, simulation.state()
    for name, scene in lone_forces({"method": method}).items():
        state = Simulation(scene).state()
        x, _, z = state["particle_position"][:, :3].T
        state["particle_velocity"][:, :3] += np.column_stack([np.sin(z / 2), 0 * x, np.sin(x / 2)])
        yield name, scene, state


class Snapshot(NamedTuple):
    places: np.ndarray  # (n,) the bytes of each position, which tell ghosts apart as ids do not
    velocity: np.ndarray  # (n, 3)
    impulse: np.ndarray  # (s, 6) that the solids have taken in this step


def snapshot(step, device):
    if device == "CPU":
        position, velocity = step.particles.position, step.particles.velocity
        impulse = step.solids.impulse.copy()
    else:
        position, velocity = (step.queue.read(e, step.count) for e in ("position", "velocity"))
        is_kept = position[:, 3] <= 0  # The GPU only marks the particles that it removes.
        position, velocity = position[is_kept], velocity[is_kept]
        impulse = step.solids.impulse + request_impulses(step, 1.0)()
    places = position[:, :3].copy().view("V12").ravel()
    return Snapshot(places, velocity[:, :3].astype(float), impulse)


def run_and_undo(function, step, device):
    """Return the change that a stage makes, and put back the velocities for the next stage."""
    solids = step.solids
    step.solids = solids._replace(velocity=solids.velocity.copy())
    if device == "GPU":
        step.resident.solids.place(step.solids)
        rows = step.queue.read("velocity", step.count).copy()
    before = snapshot(step, device)
    function(step)
    after = snapshot(step, device)
    places, kept, order = np.intersect1d(before.places, after.places, return_indices=True)
    step.solids = solids
    if device == "GPU":
        step.queue.write("velocity", rows)
    else:
        step.particles.velocity[order, :3] = before.velocity[kept]
    change = after.velocity[order] - before.velocity[kept]
    return Snapshot(places, change, after.impulse - before.impulse)


def is_force(stage):
    return not stage.only_on and stage.path not in SOLVES | NOT_FORCES


def changes_by_force(scene, state, device):
    """Take one step in which nothing moves, and each force meets the velocities of `state`."""
    function_of, changes = stages.function_of, {}

    def watched(stage, device):
        function = function_of(stage, device)

        def watch(step):
            step.conditions = replace(step.conditions, velocity_kept=0.9)  # As if a pool settled.
            changes[stage.path] = run_and_undo(function, step, device)

        if function and is_force(stage):
            return watch
        return None if stage.path in SOLVES else function

    # Forces that act only now and then are made due, and the gaps' loads start from nothing.
    state = state | {"steps": np.array(0), "memory_confinement_time": np.array(0.1)}
    state.pop("memory_gap_loads", None)
    scene = replace(scene, settings=replace(scene.settings, device=device))
    simulation = Simulation(scene, state)
    simulation.stepper.begin_frame(simulation.number - scene.settings.frame_start)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stages, "function_of", watched)
        simulation.stepper.step(scene.intervals[0])
    return changes


def differences(cpu, gpu):
    """Yield each quantity that either device has changed, and the share by which they differ."""
    _, i, j = np.intersect1d(cpu.places, gpu.places, return_indices=True)
    assert len(i) >= 0.995 * max(len(cpu.places), len(gpu.places))
    pairs = {
        "velocity": (cpu.velocity[i], gpu.velocity[j]),
        "impulse": (cpu.impulse[:, :3], gpu.impulse[:, :3]),
        "angular impulse": (cpu.impulse[:, 3:], gpu.impulse[:, 3:]),
    }
    for quantity, (theirs, own) in pairs.items():
        if theirs.any() or own.any():
            yield quantity, np.linalg.norm(own - theirs) / (np.linalg.norm(theirs) + 1e-30)


def differences_by_force(method):
    """For each force, the devices' difference in each quantity and scene that it acts on."""
    forces = (each for each in stages.STAGES if is_force(each) and method in each.methods)
    found = {each.path: {} for each in forces if stages.has_device(each.folder, "GPU")}
    for name, scene, state in situations(method):
        cpu, gpu = (changes_by_force(scene, state, device) for device in ("CPU", "GPU"))
        for force in gpu:
            for quantity, share in differences(cpu[force], gpu[force]):
                found[force][f"the {quantity} in '{name}'"] = share
    return found


@pytest.mark.parametrize("method", ["DFSPH", "PBF"])
def test_each_force_alone_does_on_the_gpu_what_it_does_on_the_cpu(method):
    missed = {}
    for force, shares in differences_by_force(method).items():
        assert shares, f"no scene has {force}"
        worst = max(shares, key=shares.get)
        print(f"{force}: {100 * shares[worst]:.2g} % for {worst}, the worst of {len(shares)}")
        missed |= {f"{force}: {case}": each for case, each in shares.items() if not each < LIMIT}
    assert missed == {}

"""The GPU back end beside the CPU's, and what is its own: order, pages, room and sums."""

import re
from dataclasses import replace

import numpy as np
import pytest
from flotsam import FlotsamError
from flotsam.solver.devices.gpu.device import queue
from flotsam.solver.devices.gpu.device.capacity import WIDEST_ELEMENT
from flotsam.solver.devices.gpu.device.demand import BYTES_A_PARTICLE
from flotsam.solver.devices.gpu.device.device import open_device
from flotsam.solver.devices.gpu.device.layouts import element_of
from flotsam.solver.devices.gpu.device.library import SOLVER, declarations
from flotsam.solver.devices.gpu.particles import DeviceParticles
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.geometry.rotations import pose_of
from flotsam.solver.geometry.shapes import ball, box
from flotsam.solver.model.particles import Particles
from flotsam.solver.scene import Inflow, Liquid, Obstacle, Outflow
from flotsam.solver.simulation import Simulation
from same_bits import poured, scenes_for, windy
from scenes import body, cuboid, dam, pool, reference_dam, run, spacing_for

each_method = pytest.mark.parametrize("method", ["DFSPH", "PBF"])


def on_gpu(scene, state=None):
    return Simulation(replace(scene, settings=replace(scene.settings, device="GPU")), state)


def advanced(simulation, frames):
    for _ in range(frames):
        simulation.advance()
    return simulation


def bits(simulation):
    return {name: each.tobytes() for name, each in simulation.state().items()}


def device_of(simulation):
    return simulation.stepper.backend.resident


def one_step(simulation):
    """The change of each particle's velocity, in order of id."""
    before = simulation.frame().velocity
    simulation.stepper.begin_frame(0)
    simulation.stepper.step(simulation.scene.intervals[0])
    return simulation.frame().velocity - before


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.mark.parametrize(
    ("method", "name"), [(each, name) for each in ("DFSPH", "PBF") for name in scenes_for(each)]
)
def test_it_goes_on_from_the_cpu_as_the_cpu_would(name, method):
    """These scenes reach every force and every kind of solid."""
    scene = scenes_for(method)[name]({"method": method})
    cpu = advanced(Simulation(scene), min(4, scene.settings.frame_end - 3))
    gpu = on_gpu(scene, cpu.state())
    theirs, own = (advanced(each, 2).frame() for each in (cpu, gpu))
    shared, i, j = np.intersect1d(theirs.id, own.id, return_indices=True)
    assert len(shared) >= 0.995 * max(len(theirs.id), len(own.id))
    if len(shared):
        distance = np.linalg.norm(theirs.position[i] - own.position[j], axis=1)
        assert distance.mean() < {"DFSPH": 0.05, "PBF": 0.2}[method] * scene.spacing
    for index, each in enumerate(scene.bodies):
        centre = (*each.mesh.bounds.mean(axis=0), 1)
        assert (own.moves[index] - theirs.moves[index]) @ centre == pytest.approx(0, abs=0.01)
    assert gpu.state().keys() == cpu.state().keys()


@each_method
@pytest.mark.parametrize("make", [poured, windy])
def test_the_order_of_workgroups_pages_and_a_resume_change_no_bit(make, method, monkeypatch):
    scene = make({"method": method} | ({"viscosity": 300} if make is poured else {}))
    start = advanced(Simulation(scene), 5).state()
    plain = bits(advanced(on_gpu(scene, start), 3))
    monkeypatch.setenv(queue.REVERSED, "1")
    monkeypatch.setattr(queue, "MOST_ITEMS", 512)
    halfway = advanced(on_gpu(scene, start), 2)
    assert device_of(halfway).queue.size("pairs 2")
    assert bits(advanced(on_gpu(scene, halfway.state()), 1)) == plain


def test_reversing_does_change_the_order_in_which_atomics_arrive(monkeypatch):
    def first_contacts():
        simulation = on_gpu(dam())
        return device_of(simulation).queue.read("surroundings", 1440)["first"].astype(np.int32)

    forwards = first_contacts()
    monkeypatch.setenv(queue.REVERSED, "1")
    backwards, touches = first_contacts(), forwards >= 0
    assert np.corrcoef(forwards[touches], backwards[touches])[0, 1] < 0.5


@pytest.mark.parametrize("layout", ["crowded", "scattered"])
def test_no_neighbour_or_contact_is_dropped(layout):
    """Rows spill and pools grow in a crowd, and far clusters share buckets of the table."""
    random, rock = np.random.default_rng(0), Obstacle("Rock", ball((50, 50, 0), 0.2))
    scene = pool(
        (100, 100, 100),
        0.05,
        0.05,
        obstacles=[rock],
        bodies=[body(cuboid((50.3, 50, 0.1), 0.2), 500)],
    )
    scene = replace(scene, liquids=(Liquid("Drop", cuboid((5, 5, 5), 0.1)),))
    points = random.uniform((-3, -5, -999.6), (9, 5, -994), (3000, 3))
    if layout == "scattered":
        points[1000:] = np.repeat(random.uniform(-990, 990, (100, 3)), 20, axis=0)
        points[1000:] += random.uniform(-2, 2, (2000, 3))
    found = []
    for simulation in (Simulation(scene), on_gpu(scene)):
        own = simulation.stepper.backend
        own.load(Particles.at(points, 0 * points))
        densities = own.start(simulation.stepper.solids.poses.motion())
        order = np.argsort(own.read().id)
        found.append((densities.density[order], densities.contacts[order]))
    assert found[0][1].max() == 3
    assert np.mean(found[0][1] != found[1][1]) < 0.002
    assert np.quantile(np.abs(found[0][0] - found[1][0]), 0.998) < 2e-3


def test_gaps_press_on_a_body_among_many_solids_as_on_the_cpu():
    """A slab rests on six tiles, which are more than a body has room for at first."""
    tiles = [box((0.2 * k, 0, 0), (0.2 * k + 0.19, 0.6, 0.1)) for k in range(6)]
    obstacles = [Obstacle(str(k), mesh) for k, mesh in enumerate(tiles)]
    slab = body(box((0.05, 0.15, 0.1), (1.15, 0.45, 0.2)), 500)
    scene = pool((1.2, 0.6, 1), 0.35, 0.04, 2, [slab], obstacles)
    state = advanced(Simulation(scene), 1).state() | {"frame": np.array(1)}
    loads = []
    for simulation in (Simulation(scene, state), on_gpu(scene, state)):
        simulation.stepper.backend.start(simulation.stepper.solids.poses.motion())
        loads.append(simulation.stepper.backend.memory["gap_loads"][-1, :3])
    assert device_of(simulation).hints["gap slots"] > 4
    assert loads[0][2] > 0
    assert loads[1] == pytest.approx(loads[0], abs=0.02 * loads[0][2])


def test_solids_whose_origins_are_far_away_act_alike():
    def last(origin):
        poses = np.array([pose_of(origin + (0.01 * k, 0, 0)) for k in range(9)])
        post = Obstacle("Post", cuboid((0.6, 0.2, 0.2), (0.1, 0.2, 0.5)), poses=poses)
        drain = Outflow("Drain", cuboid((0.6, 0.05, 0), 0.08), poses=poses)
        return run(replace(dam(0.05, 9, obstacles=[post], device="GPU"), outflows=(drain,)))[-1]

    near, far = last(np.zeros(3)), last(np.array([4e4, -3e4, 1e4]))
    assert near.stats["removed"] > 5
    assert far.stats["removed"] == pytest.approx(near.stats["removed"], abs=2)
    assert far.position.mean(axis=0) == pytest.approx(near.position.mean(axis=0), abs=0.002)


def test_a_jet_finds_no_crack_along_the_edges_of_faces():
    """Its particles fly straight at the edges of a fine sheet, which lies far from the centre."""
    corners = np.mgrid[:1, :13, :13].reshape(3, -1).T * 0.05 + (90, 0, 0)
    low = (13 * np.arange(12)[:, None] + np.arange(12)).ravel()[:, None]
    sheet = Obstacle("Sheet", Mesh(corners, np.vstack([low + (0, 1, 14), low + (0, 14, 13)])))
    jet = Liquid("Jet", box((89.7, 0.175, 0.175), (89.9, 0.425, 0.425)), (60, 0, 0))
    scene = pool((100, 0.6, 0.6), 1, 0.05, 3, obstacles=[sheet], method="PBF", device="GPU")
    last = run(replace(scene, liquids=(jet,), gravity=(0, 0, 0), fps=100))[-1]
    assert 89.95 < last.position[:, 0].max() < 90


def test_an_obstacle_that_deforms_before_there_is_liquid_leaves_the_others_alone():
    shelf, flag = cuboid((0.3, 0.3, 0.3), (1, 1, 0.01)), cuboid((0.3, 0.3, 0.1), 0.1)
    bending = np.arange(30)[:, None, None] * flag.vertices[:, ::-1] * 0.01
    obstacles = [Obstacle("Shelf", shelf), Obstacle("Flag", flag, shapes=bending)]
    scene = pool((0.6, 0.6, 1), 0.1, 0.05, 30, obstacles=obstacles, device="GPU")
    tap = Inflow("Tap", cuboid((0.3, 0.3, 0.6), (0.2, 0.2, 0.01)), (np.arange(30) > 20) * 3.0)
    whole = advanced(Simulation(scene := replace(scene, liquids=(), inflows=(tap,))), 19)
    resumed = Simulation(scene, whole.state())
    assert bits(advanced(whole, 10)) == bits(advanced(resumed, 10))
    assert whole.frame().position[:, 2].min() > 0.3


def test_slivers_move_with_the_surface_that_they_lie_in():
    random = np.random.default_rng(0)
    ends = random.uniform(0, 0.4, (300, 2, 3))
    corners = np.stack([ends[:, 0], 0.3 * ends[:, 0] + 0.7 * ends[:, 1], ends[:, 1]], axis=1)
    slivers = Mesh(corners.reshape(-1, 3), np.arange(900).reshape(-1, 3))
    mesh = Mesh.joined([slivers, cuboid((1, 0.2, 0.2), 0.1)])
    shapes = np.arange(2)[:, None, None] * np.full_like(mesh.vertices, 0.5 / 24)
    simulation = on_gpu(dam(frames=2, obstacles=[Obstacle("Net", mesh, shapes=shapes)]))
    one_step(simulation)
    buffers = device_of(simulation).queue
    contacts = buffers.read("contacts", buffers.size("contacts") // element_of("contacts").itemsize)
    assert (contacts["solid"] == 1).sum() > 50
    assert contacts["deforming"][contacts["solid"] == 1] == pytest.approx(0.5 / 0.04, rel=1e-3)


@each_method
def test_liquid_under_a_falling_slab_gets_out(method):
    slab = cuboid((0.25, 0.25, 0.3), (0.3, 0.3, 0.12))
    frames = run(
        pool((0.5, 0.5, 0.8), 0.1, 0.04, 12, [body(slab, 7850)], method=method, device="GPU")
    )
    low, high = slab.transformed(frames[-1].moves[0]).bounds
    assert low[2] < 0.01
    assert (
        not ((frames[-1].position > low + 0.01) & (frames[-1].position < high - 0.01)).all(1).any()
    )
    assert max(np.abs(frame.velocity).max() for frame in frames) < 10


def test_particles_come_back_as_they_went_and_a_broken_one_is_noticed():
    random, particles = np.random.default_rng(0), DeviceParticles(queue.Queue(open_device()))
    parts = [Particles.at(*random.normal(size=(2, count, 3))) for count in (700, 1, 300)]
    for part in parts:
        part.pressure[:], part.idle_time[:] = random.normal(size=(2, len(part)))
        particles.add(part)
    for name, values in vars(particles.read()).items():
        assert np.array_equal(values, np.concatenate([getattr(part, name) for part in parts]))
    fastest = np.linalg.norm(particles.read().velocity, axis=1).max()
    assert particles.extremes().speed == pytest.approx(fastest)
    particles.add(Particles.at(np.zeros((1, 3)), np.full((1, 3), np.nan)))
    assert particles.extremes().speed == np.inf


def test_a_step_reads_back_little_and_submits_in_short_pieces(monkeypatch):
    simulation = advanced(on_gpu(poured({})), 3)
    traffic, pieces = device_of(simulation).queue.traffic, []
    submit = queue.Queue.submit
    monkeypatch.setattr(queue, "MOST_ITEMS", 10_000)
    monkeypatch.setattr(queue.Queue, "submit", lambda q: (pieces.append(q._items), submit(q)))
    simulation.stepper.begin_frame(3)
    traffic.clear()
    for _ in range(4):
        simulation.stepper.step(0.004)
    assert traffic["read-backs"] <= 4 * 7
    assert traffic["bytes read"] < 4 * 4000
    assert 0 < max(pieces) <= 10_000


@pytest.mark.long
def test_a_scene_past_one_binding_agrees_with_the_cpu_in_a_step(monkeypatch):
    """Its particles jitter, so that each one's change depends on all its neighbours.

    The two solves differ by what each leaves unsolved, which is 5 % at the usual tolerance.
    """
    monkeypatch.setattr("flotsam.solver.methods.dfsph.method.flow_tolerance", lambda _: 2e-4)
    scene = replace(reference_dam(spacing_for(840_000)), fps=2000, gravity=(0, 0, 0))
    state, random = Simulation(scene).state(), np.random.default_rng(0)
    for name, spread in (("particle_position", 0.05), ("particle_velocity", 60)):
        state[name][:, :3] += random.normal(0, spread, (len(state[name]), 3))
    cpu, gpu = Simulation(scene, state), on_gpu(scene, state)
    theirs, own = one_step(cpu), one_step(gpu)
    particles = (each.stepper.backend.read() for each in (cpu, gpu))
    densities = [each.density[np.argsort(each.id)] for each in particles]
    assert np.abs(densities[0] - densities[1]).max() < 1e-4
    buffers, count = device_of(gpu).queue, len(own)
    assert sum(buffers.size(f"pairs {page}") for page in range(2)) > 128 << 20
    assert buffers.allocated < BYTES_A_PARTICLE * count
    assert buffers.size("stresses") == WIDEST_ELEMENT * count
    errors = [rms(part) / rms(theirs) for part in np.array_split(own - theirs, 200)]
    print(f"{count:,} particles, {buffers.allocated / count:.0f} bytes each; {max(errors):.3f} off")
    assert max(errors) < 0.05


def test_wcsph_is_refused_with_the_cure():
    with pytest.raises(FlotsamError, match="WCSPH, which the GPU lacks; pick DFSPH or PBF"):
        dam(method="WCSPH", device="GPU")


def test_every_function_of_the_shaders_is_used_and_their_lines_are_short():
    texts = [path.read_text("utf-8") for path in SOLVER.rglob("*.wgsl")]
    assert [line for text in texts for line in text.splitlines() if len(line) > 100] == []
    hosts = (path.read_text("utf-8") for path in SOLVER.rglob("*.py"))
    words = re.findall(r"\w+", " ".join([*declarations().values(), *hosts]))
    functions = [name for name, text in declarations().items() if text.startswith("fn ")]
    assert [name for name in functions if words.count(name) < 2] == []

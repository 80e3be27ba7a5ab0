"""The bytes of memory and of disk that a forecast comes to."""

import math
import os
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.devices.gpu.device.demand import Demand
from ...solver.scene import Scene
from ..formats.layers import PARTICLES, SURFACE, WHITEWATER
from ..formats.ply import face_type
from .forecast import Forecast
from .survey import Survey

# Bytes of the worker's memory, as `benchmarks/estimates.py` measures its peak.
_PYTHON = 190e6  # With NumPy, Numba and the compiled code.
_DRIVER = 90e6  # With wgpu and the compiled shaders.
_SOLVING_A_PARTICLE = {"CPU": 550, "GPU": 250}  # The GPU's own buffers are not in this.
_MESHING_A_PARTICLE, _MESHING_A_VERTEX, _MESHING_A_POINT = 300, 330, 150
_A_SAMPLE = 330
_A_GUIDE_NODE, _MAKING_A_GUIDE_NODE = 40, 160  # The grids are made one after another.
# A solid's corners are held several times as float64: by the solver, its inside test and the
# mesher. Each of them also has a BVH, which is padded to a power of two.
_A_SOLID_TRIANGLE, _A_BVH_TRIANGLE = 850, 300
_A_SHAPE_TRIANGLE = 400  # Of a liquid, an inflow or an outflow.
_A_WRITER_PARTICLE = 700  # What is set aside for the solve, and for each frame that is written.
# Past this, memory is what limits the CPU, and meshing is a small share of its time.
_MOST_OVERLAPPED = 1_500_000
# A third of a frame's writing runs on one core, so several frames keep many cores busier.
MOST_WRITERS = 3
_CORES_A_WRITER = 4

# These are bytes on disk. Those of the layers follow from their declarations.
_ARCHIVED = {"position": 3.3, "velocity": 1.4, "rest_position": 1.0, "color": 2.0, "step": 1.0}
_LARGE_ID = 3  # An id is a label that is not small.
# Of n marched vertices of calm liquid, a share is left once flat faces are merged, and so many
# times √n along its edges. A splash keeps a share too, since its drops become single points.
_KEPT_OF_CALM, _KEPT_ON_EDGES, _KEPT_OF_SPLASHES = 0.22, 14.0, 0.27
_CHECKPOINT_A_PARTICLE = 56
_JOB_A_TRIANGLE, _JOB_A_VERTEX = 12, 24
_OFFSET = 12  # A vertex takes this in each shape.


class _MeshSize(NamedTuple):
    triangles: int
    vertices: int
    is_solid: bool
    shapes: int = 0


def writers_beside(device: str, particles: int, memory: int) -> int:
    """Return how many frames may be written beside the solve. Each holds neighbours of its own."""
    spare = memory // (_A_WRITER_PARTICLE * max(particles, 1)) - 1
    if device == "CPU":
        return int(spare >= 1 and particles <= _MOST_OVERLAPPED)
    threads = os.environ.get("NUMBA_NUM_THREADS", "")
    cores = int(threads) if threads.isdecimal() else os.cpu_count() or 1
    return max(min(spare, cores // _CORES_A_WRITER, MOST_WRITERS), 1)


def memory_to_bake(survey: Survey, counts: Forecast, writers: int) -> float:
    """Return the worker's peak, without what a graphics card holds."""
    settings = survey.scene.settings
    particles = float(counts.particles.max())
    solving = _SOLVING_A_PARTICLE[settings.device] * (particles + counts.ghosts)
    meshing = _meshing(survey, counts)
    working = solving + writers * meshing if writers else max(solving, meshing)
    driver = _DRIVER if settings.device == "GPU" else 0
    nodes = counts.guide_nodes
    guides = _A_GUIDE_NODE * sum(nodes) + _MAKING_A_GUIDE_NODE * max(nodes, default=0)
    return _idle_memory(survey) + driver + _A_SAMPLE * counts.samples + guides + working


def memory_to_mesh(survey: Survey, counts: Forecast) -> float:
    """Return the peak of a process that only makes the layers of stored frames."""
    return _idle_memory(survey) + _meshing(survey, counts)


def card_demand(survey: Survey, counts: Forecast, spacing: float) -> Demand:
    """Estimate what a bake needs of the card, as if liquid touched every wall and solid."""
    size = survey.scene.tank.size
    particles = round(counts.particles.max())
    area = size.prod() * 2 * (1 / size).sum() + survey.solid_areas.sum()
    return Demand(
        spacing,
        particles=particles + counts.ghosts,
        contacts=min(round(area / spacing**2), particles),
        samples=round(counts.samples),
        triangles=sum(each.triangles for each in _meshes(survey) if each.is_solid),
    )


def disk_to_bake(survey: Survey, counts: Forecast, frames: int) -> float:
    """Return the bytes of so many last frames. A whole bake also has a job and a checkpoint."""
    scene = survey.scene
    archived = _archived_bytes(scene) if scene.settings.keep_particles else 0
    shown = 0 if SURFACE.when(scene) else PARTICLES.row_bytes(scene) + _LARGE_ID
    by_frame = (archived + shown) * counts.particles
    by_frame += _surface_bytes(scene, counts)
    by_frame += WHITEWATER.row_bytes(scene) * counts.points
    if frames < len(by_frame):
        return float(by_frame[len(by_frame) - frames :].sum())
    job = sum(
        _JOB_A_TRIANGLE * each.triangles + (_JOB_A_VERTEX + _OFFSET * each.shapes) * each.vertices
        for each in _meshes(survey)
    )
    pre_roll = archived * counts.particles[0] * scene.kept_pre_roll_frames
    checkpoint = _CHECKPOINT_A_PARTICLE * counts.particles[-1]
    return float(frames * by_frame.mean() + job + pre_roll + checkpoint)


def _archived_bytes(scene: Scene) -> float:
    """Return what a particle takes in a frame's archive."""
    columns = PARTICLES.columns.items()
    return sum(_ARCHIVED.get(name, 0.0) for name, each in columns if each.when(scene))


def _surface_bytes(scene: Scene, counts: Forecast) -> Floats:
    """Return each frame's bytes. A vertex comes with two triangles."""
    if not SURFACE.when(scene):
        return 0 * counts.vertices
    calm = counts.vertices - counts.of_splashes
    if not scene.settings.use_open_sea:  # Its vertices all stay.
        calm = np.minimum(_KEPT_OF_CALM * calm + _KEPT_ON_EDGES * np.sqrt(calm), calm)
    kept = calm + _KEPT_OF_SPLASHES * counts.of_splashes
    face = np.where(kept <= 2**16, face_type(2**16).itemsize, face_type(2**17).itemsize)
    return (SURFACE.row_bytes(scene) + 2 * face) * kept


def _idle_memory(survey: Survey) -> float:
    """Return the bytes that Python and the scene's meshes take."""
    memory = _PYTHON
    for mesh in _meshes(survey):
        if mesh.is_solid:
            padded = 2 ** math.ceil(math.log2(max(mesh.triangles, 1)))
            memory += _A_SOLID_TRIANGLE * mesh.triangles + _A_BVH_TRIANGLE * padded
        else:
            memory += _A_SHAPE_TRIANGLE * mesh.triangles
        # A pre-roll makes a copy of the shapes, with the first repeated for each of its frames.
        rolled = survey.scene.pre_roll_frames
        copied = mesh.shapes + rolled if mesh.shapes and rolled else 0
        memory += _OFFSET * mesh.vertices * (mesh.shapes + copied)
    return memory


def _meshing(survey: Survey, counts: Forecast) -> float:
    """Return the bytes for the largest frame. Whitewater needs a surface, even one not kept."""
    settings = survey.scene.settings
    has_layers = settings.use_surface or settings.use_whitewater
    layers = _MESHING_A_VERTEX * counts.vertices + _MESHING_A_POINT * counts.points
    return float((_MESHING_A_PARTICLE * counts.particles + has_layers * layers).max())


def _meshes(survey: Survey) -> Iterator[_MeshSize]:
    scene = survey.scene
    for obstacle in survey.obstacles:
        yield _MeshSize(obstacle.triangles, obstacle.vertices, True, obstacle.shapes)
    for body in scene.bodies:
        yield _MeshSize(len(body.mesh.triangles), len(body.mesh.vertices), True)
    for parts in (scene.sources, scene.outflows):
        for part in parts:
            yield _MeshSize(len(part.mesh.triangles), len(part.mesh.vertices), False)

"""What can be told of a scene before it is simulated. This needs no compiled code."""

import math
from collections.abc import Iterator

import numpy as np

from ..definitions.arrays import Floats
from ..errors import FlotsamError, Problem
from ..geometry.mesh import Mesh
from ..parts import Body, Inflow, Joint, Liquid, Obstacle, Outflow
from ..settings import FluidSettings
from .containers import held_by
from .description import Description
from .overhangs import overhangs
from .support import check_support

Part = Liquid | Inflow | Outflow | Obstacle | Body

MOST_PARTICLES = 50_000_000  # Pairs are counted in 32 bits, and a particle may have 80.
MOST_SPACINGS_ACROSS = 20_000  # Past this, float32 is coarser than a thousandth of a spacing.
MOST_PRE_ROLL_FRAMES = 100_000
MOST_SEPARATE_LIQUIDS = 8  # The playback nodes have a refractive index for each.
_THINNEST_BODY = 2.0  # Spacings.
_FARTHEST_CENTRE = 10  # Times a body's size. Its shape is kept in float32, about that point.


def find_problems(scene: Description) -> list[Problem]:
    """Each check relies on those before it, so none runs after a fatal problem."""
    problems: list[Problem] = []
    features = scene.features.values()
    for check in (
        _check_tank,
        _check_parts,
        lambda scene: (problem for each in features for problem in each.check_parts(scene)),
        _check_fluids,
        _check_size,
        check_support,
        *(each.check for each in features),
        _check_detail,
        _check_intent,
    ):
        problems += check(scene)
        if any(problem.is_fatal for problem in problems):
            break
    return problems


def is_flat(mesh: Mesh) -> bool:
    """Tell whether a mesh is flat. Its volume cannot tell, as inverted parts may cancel."""
    spread = np.linalg.eigvalsh(np.cov(mesh.corners.reshape(-1, 3).T))
    return bool(spread[0] <= 1e-9 * spread[2])


def is_invertible(poses: Floats) -> bool:
    return bool(np.isfinite(poses).all() and np.all(np.linalg.det(poses)))


def _check_tank(scene: Description) -> Iterator[Problem]:
    tank, name = scene.tank, scene.tank.name
    if not tank.is_usable:
        yield Problem(name, f'Domain "{name}" has no volume; give it a box\'s shape')
    if not scene.settings.frames:
        yield Problem(name, f'Domain "{name}" ends before it starts; raise its end frame')
    gravities = [scene.gravity, *(() if scene.gravities is None else scene.gravities)]
    if not (np.isfinite(gravities).all() and 0 < scene.fps < np.inf):
        yield Problem("", "Gravity or the frame rate is not a usable number; set it again")
    is_keyed = scene.time_scales is not None
    if is_keyed and not 0 < scene.intervals.min() <= scene.intervals.max() < np.inf:
        yield Problem(name, f'Domain "{name}" has a time scale that is not above 0; raise it')
    elif 0 < scene.fps < np.inf and scene.pre_roll_frames > MOST_PRE_ROLL_FRAMES:
        fault = f"has a pre-roll of over {MOST_PRE_ROLL_FRAMES:,} frames"
        yield Problem(name, f'Domain "{name}" {fault}; shorten it')
    if not scene.sources:
        cure = "give a mesh inside it the Liquid or the Inflow role, or set a Fill Level"
        yield Problem(name, f'Domain "{name}" holds no liquid; {cure}')


def _check_parts(scene: Description) -> Iterator[Problem]:
    parts: tuple[Part, ...] = (*scene.liquids, *scene.inflows, *scene.outflows)
    for part in (*parts, *scene.obstacles, *scene.bodies):
        if fault := _fault_of(part, scene):
            yield Problem(part.name, f'"{part.name}" {fault}')
    carriers = {"", *(body.name for body in scene.bodies)}
    for rider in (part for group in scene.groups() for part in getattr(scene, group)):
        if getattr(rider, "carrier", "") not in carriers:
            message = f'"{rider.name}" rides on "{rider.carrier}", which is no body here; add it'
            yield Problem(rider.name, message)
    solids = carriers | {obstacle.name for obstacle in scene.obstacles}
    for joint in scene.joints:
        yield from _check_joint(joint, solids)


def _check_joint(joint: Joint, solids: set[str]) -> Iterator[Problem]:
    name = joint.name
    if not is_invertible(joint.pose):
        yield Problem(name, f'"{name}" has no usable pose; place it again')
    given = joint.limits, joint.turning, joint.sliding, joint.keyed, joint.axes
    has_nan = any(each is not None and np.isnan(each).any() for each in given)
    sizes = np.array([joint.length, *joint.spring])
    if has_nan or not np.isfinite(joint.places).all():
        yield Problem(name, f'"{name}" has a value that is no number; set it again')
    elif not (joint.breaking_force >= 0 and ((sizes >= 0) & (sizes < np.inf)).all()):
        fault = "has a length or a strength that is negative or no number"
        yield Problem(name, f'"{name}" {fault}; set it again')
    elif joint.kind == "ROPE" and 0 < joint.length < 0.99 * joint.reach:
        fault = f"is too short for its ends, and is let out to {joint.span:.3g} m"
        yield Problem(name, f'"{name}" {fault}; raise its Length', is_fatal=False)
    for missing in {joint.first, joint.second} - solids:
        yield Problem(name, f'"{name}" ties "{missing}", which is no solid; add it')


def _fault_of(part: Part, scene: Description) -> str:
    if not np.isfinite(part.mesh.vertices).all():
        return "has vertices that are not numbers; delete them"
    shapes = getattr(part, "shapes", None)
    if not (part.mesh.area or (shapes is not None and shapes.any() and len(part.mesh.triangles))):
        return "has no faces; give it some, or clear its role"
    poses = getattr(part, "poses", None)
    frames = len(scene.settings.frames)
    motions: list[Floats | None] = [poses, shapes]
    for motion in (each for each in motions if each is not None):
        if not np.isfinite(motion).all():
            return "lacks a pose on some frame; mend its motion"
        if len(motion) not in (1, frames) and not isinstance(part, Body):
            return f"has {len(motion)} poses for {frames} frames; give one for each, or one for all"
    if any(e is not None and not is_invertible(e) for e in (poses, getattr(part, "course", None))):
        return "has a pose with no axes; give it rigid ones"
    if isinstance(part, Body) and part.loads is not None and not np.isfinite(part.loads).all():
        return "has a thrust or a torque that is not a number; set it again"
    is_liquid = isinstance(part, Liquid)
    may_come_in = scene.is_one_frame or any(each.moves_tank for each in scene.features.values())
    may_lie_outside = isinstance(part, Obstacle | Outflow) or (may_come_in and not is_liquid)
    if not (may_lie_outside or scene.tank.reaches(part.mesh, poses)):
        return f'lies outside "{scene.tank.name}"; move it in, or clear its role'
    if isinstance(part, Body) and is_flat(part.mesh):
        return "has no volume to weigh; close it or add a Solidify modifier"
    farthest = _FARTHEST_CENTRE * np.ptp(part.mesh.bounds, axis=0).max()
    if isinstance(part, Body) and math.hypot(*part.settings.centre_offset) > farthest:
        return f"has its Center of Mass over {_FARTHEST_CENTRE} times its size away; move it closer"
    if is_liquid and is_flat(part.mesh):
        return "is a sheet, which cannot be filled; close it, or make it an inflow"
    if isinstance(part, Liquid) and not np.isfinite(part.velocity).all():
        return "has a velocity that is not a number; set it again"
    return ""


def _check_fluids(scene: Description) -> Iterator[Problem]:
    name = scene.tank.name
    for source, fluid in zip(scene.sources, scene.fluids, strict=True):
        try:
            for extreme in (np.min, np.max):
                FluidSettings(
                    density=fluid.density,
                    viscosity=float(extreme(fluid.viscosities)),
                    surface_tension=fluid.surface_tension,
                    color=tuple(extreme(fluid.colors, axis=0).tolist()),
                )
        except FlotsamError as error:
            owner = source.name if source.fluid else name
            yield Problem(owner, f'On "{owner}", {error}')
            return
    if scene.settings.use_separate_surfaces and max(scene.liquid_numbers) >= MOST_SEPARATE_LIQUIDS:
        cure = "turn Separate Liquids off, or make some alike"
        yield Problem(name, f'Domain "{name}" has over {MOST_SEPARATE_LIQUIDS} liquids; {cure}')


def _check_size(scene: Description) -> Iterator[Problem]:
    tank, name = scene.tank, scene.tank.name
    if scene.needs_filled_liquid and scene.liquid_volume < 1e-12 * tank.size.prod():
        liquid = scene.liquids[0].name
        cure = "move it in, and make it a closed shape"
        yield Problem(liquid, f'Liquid "{liquid}" has no volume inside "{name}"; {cure}')
        return
    by_count = (scene.most_volume / MOST_PARTICLES) ** (1 / 3)
    finest = max(by_count, tank.size.max() / MOST_SPACINGS_ACROSS)
    if scene.spacing < finest:
        count = scene.particle_estimate
        cure = f"raise its spacing to {1.05 * finest:.2g} m or more"
        yield Problem(name, f'Domain "{name}" is too fine at {count:,} particles; {cure}')
    if scene.spacing > tank.size.min():
        cure = f"lower its spacing to {tank.size.min() / 4:.2g} m or less"
        yield Problem(name, f'Domain "{name}" is thinner than one particle; {cure}')


def _check_detail(scene: Description) -> Iterator[Problem]:
    """Warn of what will bake, but too coarsely to be right."""
    places: dict[bytes, Body] = {}
    for body in scene.bodies:
        place = np.rint(body.mesh.bounds / scene.spacing * 10).astype(int).tobytes()
        twin = places.setdefault(place, body)
        if twin is not body:
            message = f'Body "{body.name}" lies right on "{twin.name}"; move or delete one'
            yield Problem(body.name, message, is_fatal=False)
        points = body.mesh.corners.reshape(-1, 3)
        middling = np.ptp(points @ np.linalg.eigh(np.cov(points.T))[1][:, 1])
        if middling < _THINNEST_BODY * scene.spacing and not body.settings.use_thickening:
            fault = "is so thin that it may not rise or sink when it should"
            cure = f"tick its Thicken, or lower the spacing to {middling / 4:.2g} m"
            message = f'Body "{body.name}" {fault}; {cure}'
            yield Problem(body.name, message, is_fatal=False)


def _check_intent(scene: Description) -> Iterator[Problem]:
    """Warn of what may have been meant otherwise."""
    liquids = [each for each in scene.liquids if not (each.is_in_start or each.is_fill)]
    for solid in (each for each in scene.obstacles if each.settings.inside == "AUTO"):
        held = held_by(solid, scene)
        if held and solid.mesh.is_closed:
            cure = "set its Inside to Container if that is meant"
            message = f'"{solid.name}" is closed, and will hold "{held[0].name}" within it; {cure}'
            yield Problem(solid.name, message, is_fatal=False)
        for liquid in liquids:
            if solid.is_present[0] and liquid not in held and overhangs(solid, liquid, scene):
                cure = "set its Inside to Solid if it is ground, and widen it to cover the liquid"
                message = f'"{solid.name}" will have much of "{liquid.name}" under it; {cure}'
                yield Problem(solid.name, message, is_fatal=False)
    for body in scene.bodies:
        locks = np.reshape(body.rigid_body.locks if body.rigid_body else [0] * 6, (2, 3))
        shares = locks @ scene.tank.pose[:3, :3] ** 2
        if np.abs(shares - shares.round()).max() > 1e-3:
            fault = f'is locked along the nearest axes of "{scene.tank.name}"'
            message = f'"{body.name}" {fault}; turn the domain square to the world'
            yield Problem(body.name, message, is_fatal=False)

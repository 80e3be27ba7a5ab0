"""All that a bake takes from Blender, read at one moment, from the scene as the artist left it."""

from dataclasses import dataclass

from ..solver.errors import FlotsamError, Problem, refuse
from ..solver.scene import Scene
from . import keyframes, originals, playback
from .extraction import extract
from .members import PART_ROLES
from .objects import Context, Object, frame_kept, revealed, temporarily, with_role
from .stamps import Stamps, stamps_of

problems: dict[int, list[Problem]] = {}  # The latest that were found, by the domain's session_uid.


@dataclass(frozen=True, eq=False)
class Snapshot:
    scene: Scene
    rigs: list[keyframes.Rig]
    hidden: list[int]  # the session_uid of each shape that stands for liquid
    stamps: Stamps


def take_snapshot(context: Context, domain: Object) -> Snapshot:
    """This leaves the scene as it was, and lists what is wrong with it in `problems`."""
    if not domain.is_editable:
        raise FlotsamError(f'Domain "{domain.name}" is linked; make it local to bake it')
    objects = [domain, *with_role(context, *PART_ROLES)]
    bullets = [obj.rigid_body for obj in with_role(context, "BODY") if obj.rigid_body]
    try:
        with (
            frame_kept(context),
            originals.unbaked(objects),
            revealed(context, objects),
            temporarily(playback.outputs(domain), "hide_viewport", True),
            temporarily(bullets, "kinematic", True),
        ):
            scene, members, warnings = extract(context, domain)
            bodies = [obj for obj in members if obj.flotsam.role == "BODY"]
            try:
                rigs = keyframes.capture_rigs(context, bodies, scene.settings.frames)
            except FlotsamError as error:
                refuse(error.problems + warnings)
                raise
    except FlotsamError as error:
        problems[domain.session_uid] = error.problems
        raise
    problems[domain.session_uid] = warnings
    shapes = [obj for obj in members if obj.flotsam.role in ("LIQUID", "INFLOW", "OUTFLOW")]
    hidden = [obj.session_uid for obj in shapes]
    return Snapshot(scene, rigs, hidden, stamps_of(context, domain))

"""Handing a pre-roll on from one bake to the next."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...solver.errors import FlotsamError
from ...solver.pre_roll import with_pre_roll
from ...solver.scene import Scene
from .changes import changes
from .checkpoint import PRE_ROLL, load_checkpoint, save_checkpoint
from .job import load_job


def inherit_pre_roll(folder: Path, scene: Scene, earlier: list[Path]) -> None:
    """From the first of the `earlier` bakes whose pre-roll went as this one's will."""
    for bake in earlier if scene.pre_roll_frames else ():
        with suppress(FlotsamError):  # One that is damaged has nothing to give.
            if _rolls_alike(load_job(bake), scene) and (state := load_checkpoint(bake, PRE_ROLL)):
                save_checkpoint(state, folder, PRE_ROLL)
                return


def _rolls_alike(baked: Scene, scene: Scene) -> bool:
    if baked.pre_roll_frames != scene.pre_roll_frames:
        return False
    old, new = (replace(with_pre_roll(each), picked=()) for each in (baked, scene))
    return _order(old) == _order(new) and not changes(old, new, scene.pre_roll_frames + 1)


def _order(scene: Scene) -> list[str]:
    """A state knows these by their places."""
    return [each.name for each in (*scene.sources, *scene.obstacles, *scene.bodies, *scene.joints)]

"""Where a pre-roll is kept, and handing it on from one bake to the next."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...solver.errors import FlotsamError
from ...solver.pre_roll import with_pre_roll
from ...solver.scene import Scene
from ..cache import Cache
from ..formats.files import share
from .changes import baked_names, changes
from .checkpoint import PRE_ROLL, load_checkpoint, save_checkpoint
from .job import load_job


def kept_frames(scene: Scene) -> range:
    """The numbers of the pre-roll's frames that a bake stores. They end before the first."""
    first = scene.settings.frame_start
    return range(first - scene.kept_pre_roll_frames, first)


def pre_roll_cache(folder: Path, scene: Scene) -> Cache:
    """What reads those frames of the bake in `folder`. They have particles and records alone."""
    return Cache(folder, f"pre-roll-{scene.settings.frame_start}")


def inherit_pre_roll(folder: Path, scene: Scene, earlier: list[Path]) -> None:
    """From the first of the `earlier` bakes whose pre-roll went as this one's will."""
    for bake in earlier if scene.pre_roll_frames else ():
        with suppress(FlotsamError):  # One that is damaged has nothing to give.
            if _rolls_alike(load_job(bake), scene) and (state := load_checkpoint(bake, PRE_ROLL)):
                share_pre_roll_frames(bake, folder, scene)
                save_checkpoint(state, folder, PRE_ROLL)
                return


def share_pre_roll_frames(bake: Path, folder: Path, scene: Scene) -> None:
    """Give `folder` the stored frames of the pre-roll that `bake` has for this scene."""
    old, new = (pre_roll_cache(each, scene) for each in (bake, folder))
    for number in old.whole_frames(kept_frames(scene)):
        for name in (f"particles/{number}.ply", f"frames/{number}.json"):
            share(old.folder / name, new.folder / name)


def _rolls_alike(baked: Scene, scene: Scene) -> bool:
    if baked.pre_roll_frames != scene.pre_roll_frames:
        return False
    old, new = (replace(with_pre_roll(each), picked=()) for each in (baked, scene))
    count = scene.pre_roll_frames + 1
    # Parts that have swapped their names keep the order of names, but not their own places.
    is_in_order = _order(old) == _order(new) and not {*baked_names(old, new, count)} & {
        *_order(new)
    }
    return is_in_order and not changes(old, new, count)


def _order(scene: Scene) -> list[str]:
    """A state knows these by their places."""
    return [each.name for each in (*scene.sources, *scene.obstacles, *scene.bodies, *scene.joints)]

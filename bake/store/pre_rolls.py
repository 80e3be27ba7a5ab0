"""Where a pre-roll is kept, and handing it on from one bake to the next."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...solver.errors import FlotsamError
from ...solver.pre_roll import with_pre_roll
from ...solver.scene import Scene
from ..cache import Cache
from ..formats.files import share
from ..formats.particles import archive_path, shown_path
from .changes import baked_names, changes
from .checkpoint import PRE_ROLL, load_checkpoint, save_checkpoint
from .job import load_job


def kept_frames(scene: Scene) -> range:
    """Return the pre-roll's frames that a bake stores. They end before the scene's first."""
    first = scene.settings.frame_start
    return range(first - scene.kept_pre_roll_frames, first)


def pre_roll_cache(folder: Path, scene: Scene) -> Cache:
    """Open the stored frames of a bake's pre-roll, which have only particles and records."""
    return Cache(folder, f"pre-roll-{scene.settings.frame_start}")


def inherit_pre_roll(folder: Path, scene: Scene, earlier: list[Path]) -> None:
    """Take the pre-roll from the first of the `earlier` bakes that would give the same one."""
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
        archive = archive_path(old.folder, number)
        stored = archive if archive.exists() else shown_path(old.folder, number)
        for path in (stored, old.folder / "frames" / f"{number}.json"):
            share(path, new.folder / path.relative_to(old.folder))


def _rolls_alike(baked: Scene, scene: Scene) -> bool:
    if baked.pre_roll_frames != scene.pre_roll_frames:
        return False
    old, new = (replace(with_pre_roll(each), picked=()) for each in (baked, scene))
    count = scene.pre_roll_frames + 1
    # Parts that have swapped their names keep the order of names, but not their own places.
    is_in_order = _order(old) == _order(new)
    has_swaps = is_in_order and baked_names(old, new, count).keys() & _order(new)
    return is_in_order and not (has_swaps or changes(old, new, count))


def _order(scene: Scene) -> list[str]:
    """Name the parts that a state knows only by their places in this order."""
    return [each.name for each in (*scene.sources, *scene.obstacles, *scene.bodies, *scene.joints)]

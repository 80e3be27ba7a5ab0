"""Baking a .blend from the command line."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy

from ..bake.worker.headless import bake_job, progress_bar
from ..bridge.data.objects import temporarily, with_role
from ..bridge.session import attachment, jobs, paths
from ..solver.errors import FlotsamError, Problem


def bake_file(blend: Path, only: str | None, device: str | None = None) -> None:
    """Export, bake and load each domain of the file's scene, and save it with its own Device."""
    try:
        bpy.ops.wm.open_mainfile(filepath=str(blend))
    except RuntimeError:
        cure = "name a .blend that this Blender reads"
        raise FlotsamError(f'Cannot open "{blend}"; {cure}') from None
    saved: Any = bpy.data.version
    if saved[:] > bpy.app.version_file:
        theirs, ours = (f"{each[0]}.{each[1]}" for each in (saved, bpy.app.version))
        raise FlotsamError(
            f'A newer Blender ({theirs}) saved "{blend}", and this one ({ours}) would lose data '
            "by saving it; bake it with that Blender, or export the job and bake its folder"
        )
    context = bpy.context
    domains = [each for each in with_role(context, "DOMAIN") if only in (None, each.name)]
    if not domains:
        named = f' named "{only}"' if only else ""
        raise FlotsamError(f'"{blend}" has no domain{named}; give a box the Domain role')
    for domain in domains:
        settings = domain.flotsam.domain
        with temporarily([settings], "device", device or settings.device):
            cache_dir, said = jobs.export(context, domain, is_baked_here=True)
            _say(said)
            with progress_bar() as show:
                bake_job(cache_dir, paths.kernel_dir(), show)
            _say(each for each in attachment.load(context, domain) if each not in said)
        try:
            bpy.ops.wm.save_mainfile()
        except RuntimeError:
            raise FlotsamError(f'Cannot save "{blend}"; open it and press Load Bake') from None


def _say(problems: Iterable[Problem]) -> None:
    for problem in problems:
        print(f"flotsam: {problem.message}", file=sys.stderr)

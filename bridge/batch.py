"""Baking a .blend from the command line."""

import sys
from pathlib import Path

import bpy

from ..bake.headless import bake_job, progress_bar
from ..solver.errors import FlotsamError
from . import attachment, jobs, paths, snapshot
from .objects import with_role


def bake_file(blend: Path, only: str | None) -> None:
    """Export, bake and load each domain of the file's scene, and save the file."""
    try:
        bpy.ops.wm.open_mainfile(filepath=str(blend))
    except RuntimeError:
        raise FlotsamError(
            f'Cannot open "{blend}"; name a .blend that this Blender reads'
        ) from None
    context = bpy.context
    domains = [each for each in with_role(context, "DOMAIN") if only in (None, each.name)]
    if not domains:
        named = f' named "{only}"' if only else ""
        raise FlotsamError(f'"{blend}" has no domain{named}; give a box the Domain role')
    for domain in domains:
        cache_dir = jobs.export(context, domain)
        for problem in snapshot.problems[domain.session_uid]:
            print(f"flotsam: {problem.message}", file=sys.stderr)
        with progress_bar() as show:
            bake_job(cache_dir, paths.kernel_dir(), show)
        attachment.load(context, domain)
        try:
            bpy.ops.wm.save_mainfile()
        except RuntimeError:
            raise FlotsamError(f'Cannot save "{blend}"; open it and press Load Bake') from None

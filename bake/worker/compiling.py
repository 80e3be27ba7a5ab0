"""Compiling every kernel ahead of need, by baking small scenes that call them all."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

from ...solver.geometry.shapes import ball, box, lathe
from ...solver.numerics.simd.sources import DONE, kernel_folder
from ...solver.parts import FIELD_VALUES, Body, Field, Fluid, Guide, Inflow, Liquid, Obstacle
from ...solver.scene import Outflow, Scene, Start, Tank
from ...solver.settings import BodySettings, DomainSettings
from ..cache import Cache
from ..layers.coarsening.coarsening import light
from ..store.bakes import create_bake
from .process import Reporter, bake


def scenes() -> Iterator[Scene]:
    """Yield the scenes, with those that call the commonest kernels first."""
    settings = DomainSettings(spacing=0.05, frame_end=3)
    pool = Liquid("Pool", box((0, 0, 0), (1, 0.9, 0.25)))
    scene = Scene(Tank.between((0, 0, 0), (1, 0.9, 0.8)), (pool,), settings=settings)
    drop = Liquid("Drop", ball((0.3, 0.3, 0.45), 0.12, 12), (0, 0, -6))
    crate = Body("Crate", box((0.6, 0.2, 0.2), (0.8, 0.4, 0.4)), BodySettings(clinging=0.5))
    sunk = Body("Sunk", box((0.4, 0.4, 0), (0.7, 0.7, 0.15)), BodySettings(density=2000))
    step = Obstacle("Step", box((0, 0.7, 0), (0.3, 0.9, 0.3)))
    yield (scene := replace(scene, liquids=(pool, drop)))
    yield (scene := replace(scene, bodies=(crate, sunk), obstacles=(step,)))
    swelling = np.linspace(0, 0.02, 3)[:, None, None] * np.ones((8, 3))
    soft = Obstacle("Soft", box((0.7, 0.6, 0), (0.9, 0.8, 0.3)), shapes=swelling)
    busy = replace(
        scene,
        obstacles=(step, soft),
        inflows=(Inflow("Tap", lathe([(0, 0), (0.1, 0)], (0.5, 0.6, 0.6), 8)),),
        outflows=(Outflow("Drain", box((0, 0, 0), (0.1, 0.1, 0.1))),),
        fields=(Field("Wind", "WIND", np.eye(4)[None], np.ones((1, len(FIELD_VALUES)))),),
        guides=(Guide("Shape", box((0.4, 0.4, 0.3), (0.6, 0.6, 0.5))),),
        settings=replace(settings, use_whitewater=True, vorticity=1, wave_height=0.01),
    )
    yield busy
    thick = replace(busy.settings, viscosity=100, surface_tension=20, use_wall_pos_x=False)
    for method in ("DFSPH", "PBF", "WCSPH"):
        for own in (thick, busy.settings):
            yield replace(busy, settings=replace(own, method=method, time_stepping="INDIVIDUAL"))
    yield replace(scene, start=Start(0.1, np.array([(0.7, 0.3, 0.45)]), np.zeros((1, 3))))
    oil = replace(drop, fluid=Fluid(800, np.array([50.0]), 5.0, np.array([(1.0, 1.0, 0.0)])))
    mixed = replace(busy.settings, color_mixing=0.5, use_attributes=True)
    for is_separate in (False, True):
        own = replace(mixed, use_separate_surfaces=is_separate)
        yield replace(busy, liquids=(pool, oil), settings=own)
    yield replace(scene, settings=replace(busy.settings, use_open_sea=True))


def compile_all() -> None:
    with tempfile.TemporaryDirectory(prefix="flotsam-", ignore_cleanup_errors=True) as folder:
        for scene in scenes():
            reporter = Reporter(Path(os.devnull))
            bake(create_bake(Path(folder), scene), len(scene.settings.frames), reporter)
        # No frame here is heavy enough to get a light version.
        light(Cache(folder).surface(scene.settings.frame_end), scene.spacing, 10)
    (kernel_folder() / DONE).touch()


def main(is_idle: bool) -> None:
    if is_idle:
        psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    compile_all()

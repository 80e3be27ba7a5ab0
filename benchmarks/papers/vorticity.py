"""The sea that vorticity confinement raises from a dam break of 12,000 particles."""

import tempfile
from pathlib import Path

import numpy as np
from matplotlib.image import imread, imsave
from report import IMAGES, plot, table
from scenes import SEA_TANK, SEA_WATER, run, sea, sea_state

VALUES = (0, 0.5, 1, 2, 3, 4, 6)
VARIANTS = {
    "PBF": {},
    "PBF, half the spacing": {"spacing": 0.025},
    "PBF, ten times the size": {"size": 10},
    "DFSPH": {"method": "DFSPH"},
    "WCSPH": {"method": "WCSPH"},
}
MEASURES = ("kinetic energy over g·depth", "roughness over depth", "spray, per 12,000")


def render_strip():
    import bpy
    import flotsam
    from flotsam.examples.demo import render_still, set_up_render
    from flotsam.examples.looks import masonry
    from flotsam.examples.stage import Stage

    flotsam.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    stage, scene, pictures = Stage(bpy.context, "Sea"), bpy.context.scene, []
    floor = masonry("Tiles", (0.42, 0.38, 0.32), (0.12, 0.11, 0.1), (0.15, 0.15))
    stage.tank(SEA_TANK, 0.05, 168, floor)
    settings = stage.domain.flotsam.domain
    stage.sun((-0.7, -0.6, 1.1))
    stage.view((2.3, -2.3, 1.5), (1.25, 0.8, 0.15), 40)
    stage.box("Water", (0, 0, 0), SEA_WATER, "LIQUID")
    set_up_render(scene, range(1, 169))
    scene.render.resolution_x, scene.render.resolution_y = 240, 200
    with tempfile.TemporaryDirectory() as folder:
        settings.method, settings.cache_dir = "PBF", folder
        for settings.vorticity in VALUES:
            bpy.ops.flotsam.bake()
            render_still(scene, 168, Path(folder, "still.png"))
            pictures.append(imread(Path(folder, "still.png"))[..., :3])
    imsave(IMAGES / "vorticity_strip.jpg", np.hstack(pictures))


def main():
    rows = []
    with plot("vorticity", 3, size=(3.6, 3.0)) as panels:
        for name, options in VARIANTS.items():
            values = VALUES if name == "PBF" else (1, 2, 3)
            scenes = (sea(value, **{"method": "PBF"} | options) for value in values)
            states = np.array([sea_state(scene, run(scene)) for scene in scenes]) * (1, 1, 12_000)
            for value, (kinetic, rough, spray) in zip(values, states, strict=True):
                rows.append([name, value, f"{kinetic:.3f}", f"{rough:.2f}", f"{spray:.0f}"])
            for axes, column, label in zip(panels, states.T, MEASURES, strict=True):
                axes.plot(values, column, "o-", label=name)
                axes.set(xlabel="vorticity", ylabel=label)
        panels[0].legend(fontsize="small")
    table("Vorticity", ["run", "vorticity", *MEASURES], rows)
    render_strip()

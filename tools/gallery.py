"""Bake and render the pictures in docs/images: `gallery.py [animation | EXAMPLE]...`."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import flotsam
from environments import ROOT
from flotsam.examples import EXAMPLES
from flotsam.examples.demo import bake_example, render_still
from PIL import Image

IMAGES = ROOT / "docs" / "images"


def picture(scene: Any, frame: int, folder: Path) -> Image.Image:
    render_still(scene, frame, folder / "still.png")
    with Image.open(folder / "still.png") as image:
        return image.convert("RGB")


def still(name: str, folder: Path) -> None:
    image = picture(bake_example(name, folder), EXAMPLES[name].stills[0], folder)
    image.save(IMAGES / f"{name}.jpg", quality=88)


def animation(folder: Path) -> None:
    scene = bake_example("crates", folder)
    scene.render.resolution_percentage, scene.cycles.samples = 50, 8
    first, *later = (picture(scene, frame, folder) for frame in range(1, scene.frame_end + 1))
    options = {"duration": round(1000 / scene.render.fps), "quality": 70}
    first.save(IMAGES / "crates.webp", "WEBP", save_all=True, append_images=later, **options)


if __name__ == "__main__":
    flotsam.register()
    for name in sys.argv[1:] or ["animation", *EXAMPLES]:
        with tempfile.TemporaryDirectory() as scratch:
            if name == "animation":
                animation(Path(scratch))
            else:
                still(name, Path(scratch))

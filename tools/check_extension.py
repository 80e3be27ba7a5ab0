"""Check the Linux zip as an artist meets it, in a Blender that has no Numba.

It is built, validated and installed, and bakes on both devices. The project is then moved, and must
render with motion blur in a Blender that has never seen the add-on.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from build_extension import build, extension_command
from environments import ROOT, environment, install_software_gpu, install_system_libraries


def main() -> None:
    install_system_libraries()
    install_software_gpu()
    os.environ["FLOTSAM_SOFTWARE_GPU"] = "1"
    python = environment("bare", "bpy")
    archive = build("linux-x64", ROOT / "dist")
    subprocess.run([*extension_command(), "validate", archive], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        first, moved = Path(scratch, "first"), Path(scratch, "moved {é} #1")

        def blender(home: str, *arguments: str | Path) -> None:
            settings = os.environ | {"BLENDER_USER_RESOURCES": str(Path(scratch, home))}
            Path(scratch, home).mkdir()
            script = Path(__file__).with_name("extension_steps.py")
            subprocess.run([python, "-I", script, *arguments], check=True, env=settings)

        first.mkdir()
        blender("with", "bake", first / "shot.blend", archive)
        first.rename(moved)
        blender("without", "render", moved / "shot.blend")
    print("The extension passes")


if __name__ == "__main__":
    main()

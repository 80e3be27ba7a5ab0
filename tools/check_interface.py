"""Click through the add-on in a real Blender window, on a virtual screen.

The Linux zip is built for the Python of Debian's Blender, and installed there. interface/steps.py
says what is pressed. The exit status is 75 if that Blender, or a wheel for its Python, cannot be
had today, and so nothing was checked.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from build_extension import build
from interface import debian

_SECONDS = 1800  # For a Blender that hangs. Each step has a shorter limit of its own.


def drive(archive: Path, scratch: Path) -> int:
    """Run the steps in Blender, and return its exit status. Screenshots are left in `scratch`."""
    shutil.copytree(Path(__file__).with_name("interface"), scratch / "interface")
    home = debian.inside(scratch)
    blender = ["blender", "--factory-startup", "--enable-event-simulate", "--python-exit-code", "1"]
    script = ["--python-use-system-env", "--python-expr", "import interface.steps as s; s.main()"]
    settings = {"HOME": home, "PYTHONPATH": home, "PYTHONUNBUFFERED": "1"}
    command = [*blender, *script, "--", debian.inside(archive)]
    return debian.run_on_screen(*command, settings=settings, seconds=_SECONDS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shots", type=Path, metavar="DIR", help="where to keep the screenshots")
    shots = parser.parse_args().shots
    try:
        debian.set_up()
        archive = build("linux-x64", debian.SYSTEM / "opt", [debian.python_version()])
    except subprocess.SubprocessError as error:
        print(f"The interface was NOT checked: {error}", file=sys.stderr)
        return os.EX_TEMPFAIL
    with tempfile.TemporaryDirectory(dir=debian.SYSTEM / "tmp") as folder:
        scratch = Path(folder)
        status = drive(archive, scratch)
        if shots and (scratch / "shots").exists():
            shutil.copytree(scratch / "shots", shots, dirs_exist_ok=True)
        # Blender also ends with 0 if it is closed before the last step.
        has_passed = status == 0 and (scratch / "passed").exists()
    print("The interface passes" if has_passed else "The interface fails")
    return 0 if has_passed else 1


if __name__ == "__main__":
    sys.exit(main())

"""Install the Windows zip under Wine, and bake through what goes wrong on artists' machines."""

import shutil
import sys
import tempfile
from pathlib import Path

import wine
from build_extension import build

_SECONDS = 900  # A hang is one of the faults that this looks for.


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        archive, share = build("windows-x64", Path(scratch)), Path(scratch, "share")
        wine.set_up()
        # Wine serves this folder as \\studio\jobs.
        shutil.rmtree(server := wine.PREFIX / "dosdevices" / "unc" / "studio", ignore_errors=True)
        server.mkdir(parents=True)
        share.mkdir()
        (server / "jobs").symlink_to(share)
        paths = Path(__file__).resolve().with_name("windows_steps.py"), Path(scratch), archive
        if wine.run("-I", "-u", *map(wine.windows_path, paths), seconds=_SECONDS):
            sys.exit("The Windows zip fails")
    print("The Windows zip passes")


if __name__ == "__main__":
    main()

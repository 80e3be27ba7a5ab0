"""The `flotsam` command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ..solver.errors import FlotsamError

BPY_LIBRARIES = (
    "libgl1 libice6 libsm6 libx11-6 libxext6 libxfixes3 libxi6 libxrender1 libxt6 libxkbcommon0"
)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("flotsam", description="Liquid that moves things.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    demo = commands.add_parser("demo", help="build an example, bake it and render it in Cycles")
    demo.add_argument("name", nargs="?", default="crates", help="the example (default: crates)")
    demo.add_argument(
        "--out", type=Path, default=Path("flotsam-demo"), help="the folder (default: flotsam-demo)"
    )
    demo.add_argument("--movie", action="store_true", help="render the animation too")
    demo.set_defaults(command=_demo)
    options = parser.parse_args(arguments)
    try:
        options.command(options)
    except FlotsamError as error:
        print(f"flotsam: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _demo(options: argparse.Namespace) -> None:
    try:
        import bpy  # noqa: F401
    except ImportError as error:
        raise FlotsamError(
            f"The demo cannot load Blender ({error}); use Python 3.11 or 3.13, "
            f"and on Debian or Ubuntu run: apt-get install {BPY_LIBRARIES}"
        ) from None
    from .. import register
    from ..examples.demo import run_demo

    register()
    run_demo(options.name, options.out.resolve(), options.movie)

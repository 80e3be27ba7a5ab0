"""The `flotsam` command. It exits with 0 when done, 1 on an error, 2 on misuse, 130 on Ctrl-C."""

import argparse
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..bake.cache import Cache, read_index
from ..bake.devices.inquiry import report_devices
from ..bake.formats.files import unreadable
from ..bake.processes.helpers import start_helper
from ..bake.store.bakes import latest_bake
from ..bake.store.freeing import free_cache
from ..bake.store.inheritance import inherited_frames
from ..bake.store.job import load_job
from ..bake.summary import describe_bake
from ..bake.worker import cluster
from ..bake.worker.headless import bake_job, progress_bar
from ..solver.errors import FlotsamError
from ..solver.settings import DEVICES, DomainSettings

BPY_LIBRARIES = (
    "libgl1 libice6 libsm6 libx11-6 libxext6 libxfixes3 libxi6 libxrender1 libxt6 libxkbcommon0"
)
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}


def main(arguments: Sequence[str] | None = None, kernel_dir: Path | None = None) -> int:
    options = _parser().parse_args(arguments, argparse.Namespace(kernel_dir=kernel_dir))
    try:
        options.command(options)
    except FlotsamError as error:
        print(*(f"flotsam: {each.message}" for each in error.problems), sep="\n", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"flotsam: {unreadable(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("flotsam: Stopped; the same command goes on from here", file=sys.stderr)
        return 128 + signal.SIGINT
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("flotsam", description="Liquid that moves things.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(command: Any, text: str, path: str = "CACHE_DIR") -> argparse.ArgumentParser:
        added = commands.add_parser(command.__name__.strip("_"), help=text, description=text)
        added.set_defaults(command=command)
        if path:
            added.add_argument("path", type=lambda name: Path(name).absolute(), metavar=path)
        return added

    demo = add(_demo, "build an example, bake it and render it in Cycles", path="")
    demo.add_argument("name", nargs="?", default="crates", help="the example (default: crates)")
    demo.add_argument("--out", type=Path, default="flotsam-demo", help="default: flotsam-demo")
    demo.add_argument("--movie", action="store_true", help="render the animation too")
    bake = add(_bake, "bake or resume an exported job, or a .blend", "CACHE_DIR|FILE.blend")
    bake.add_argument("--domain", help="bake only this one of a .blend's domains")
    add(_info, "say what a cache holds, and fail if any of it is damaged")
    add(_free, "delete a cache's bake, unless a .blend still plays it")
    mesh = add(_mesh, "make the surface and whitewater that a bake lacks, on Dask")
    sweep = add(_sweep, "bake a job with each combination of settings, on Dask")
    add(_devices, "list the graphics cards, and test and time the one that a bake takes", path="")
    add(_compile, "compile all of the solver now, so that no bake waits for that", path="")
    for each in (demo, bake, sweep):
        text = "what simulates the liquid (default: as the scene has it)"
        each.add_argument("--device", type=str.upper, choices=[e.name for e in DEVICES], help=text)
    for each, example in ((mesh, "surface_detail=2"), (sweep, "vorticity=0,1,2,3")):
        each.add_argument(
            "--set",
            type=_setting,
            action="append",
            default=[],
            required=each is sweep,
            metavar="NAME=VALUES",
            help=f"such as {example}, in SI units; may be repeated",
        )
        each.add_argument("--scheduler", help="a Dask scheduler's address (default: this machine)")
        text = "local processes (default: one for each core, if the free memory holds them)"
        each.add_argument("--workers", type=_count, help=text)
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f'"{text}" is not a count')
    return int(text)


def _setting(text: str) -> tuple[str, list[Any]]:
    name, _, values = text.partition("=")
    declared = DomainSettings.declarations()
    if name not in declared:
        raise argparse.ArgumentTypeError(f'"{name}" is not one of {", ".join(declared)}')
    readers: dict[type, Any] = {bool: lambda word: _TRUTHS[word.lower()], str: str.upper}
    kind = type(declared[name][0])
    try:
        return name, list(map(readers.get(kind, kind), values.split(",")))
    except (ValueError, KeyError):
        raise argparse.ArgumentTypeError(f'{name} takes {kind.__name__}, not "{values}"') from None


def _merged(settings: list[tuple[str, list[Any]]]) -> dict[str, list[Any]]:
    """Give each name all the values that it was set to, without repeats."""
    ranges: dict[str, list[Any]] = {}
    for name, values in settings:
        ranges[name] = list(dict.fromkeys(ranges.get(name, []) + values))
    return ranges


def _demo(options: argparse.Namespace) -> None:
    _enable_in_blender()
    from ..examples.demo import run_demo

    run_demo(options.name, options.out.resolve(), options.movie, options.device)


def _bake(options: argparse.Namespace) -> None:
    if options.path.suffix.lower() != ".blend" or options.path.is_dir():
        with progress_bar() as show:
            bake_job(options.path, options.kernel_dir, show, options.device)
        return
    _enable_in_blender()
    from .blend_file import bake_file

    bake_file(options.path, options.domain, options.device)


def _info(options: argparse.Namespace) -> None:
    newest = latest_bake(options.path)
    cache = Cache(options.path)
    scene = load_job(cache.folder)
    wanted = scene.settings.frames
    wanted = range(inherited_frames(cache.folder, wanted.start).start, wanted.stop)
    frames = cache.whole_frames(wanted, *cache.layers.values())
    facts = {
        "Domain": f"{scene.tank.name}, {scene.settings.method}, spacing {scene.spacing:g} m",
        "Device": scene.settings.device,
        "Frames": f"{len(frames)} of {len(wanted)} ({wanted[0]} to {wanted[-1]})",
        "Layers": ", ".join(cache.layers) or "none",
    }
    facts |= describe_bake(cache, frames) if frames else {}
    facts |= {"Waiting": "a newer job"} if newest != cache.folder else {}
    facts |= {"Kept": "an earlier bake"} if "spare" in read_index(options.path) else {}
    _print_table(list(facts.items()))
    if max(cache.frames, default=frames.start - 1) >= frames.stop and frames != wanted:
        fault = cache.fault(frames.stop, *cache.layers.values())
        raise FlotsamError(f"{fault}; flotsam bake mends it")


def _devices(options: argparse.Namespace) -> None:
    report_devices(options.kernel_dir)


def _compile(options: argparse.Namespace) -> None:
    if start_helper("worker.compiling", [False], None, None, options.kernel_dir).wait():
        raise FlotsamError("Compiling failed; report the lines above")


def _free(options: argparse.Namespace) -> None:
    free_cache(options.path)


def _mesh(options: argparse.Namespace) -> None:
    ranges = _merged(options.set)
    for name, values in ranges.items():
        if name not in DomainSettings().of_stage("surface", "whitewater") or len(values) > 1:
            raise FlotsamError(f"mesh takes one value, for the surface or whitewater; sweep {name}")
    chosen = {name: values[0] for name, values in ranges.items()}
    if cluster.mesh(options.path, chosen, options.scheduler, options.workers):
        print("The layers are new: press Load Bake in Blender to play them")


def _sweep(options: argparse.Namespace) -> None:
    ranges = _merged(options.set) | ({"device": [options.device]} if options.device else {})
    results = cluster.sweep(options.path, ranges, options.scheduler, options.workers)
    rows = []
    for values, folder, _ in results:
        frames = (cache := Cache(folder)).frames
        figures = describe_bake(cache, range(frames[0], frames[-1] + 1)) if frames else {}
        rows.append(values | {"Frames": len(frames)} | figures | {"Folder": folder})
    header = list(sorted(rows, key=len)[-1])
    _print_table([header, *([row.get(name, "") for name in header] for row in rows)])
    if errors := [f"{folder.name}: {error}" for _, folder, error in results if error]:
        raise FlotsamError("\n".join(errors))


def _print_table(rows: Sequence[Sequence[object]]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, map(str, row), widths)).rstrip())


def _enable_in_blender() -> None:
    try:
        import bpy  # noqa: F401
    except ImportError as error:
        raise FlotsamError(
            f"Cannot load Blender ({error}); use Python 3.11 or 3.13, "
            f"and on Debian or Ubuntu run: apt-get install {BPY_LIBRARIES}"
        ) from None
    from ..registration import register

    register()

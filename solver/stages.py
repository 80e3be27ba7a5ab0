"""The stages of a step, in order, for every method and both devices.

The stage "features.sea.relax" is the function `relax` in `features/sea/cpu.py` on the CPU, and in
`features/sea/gpu.py` on the GPU. A folder without the file lacks that device, and a feature lacks
the methods for which it has no stage. A scene that needs what is lacking is refused as it is made.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

DFSPH, WCSPH, PBF = ("DFSPH",), ("WCSPH",), ("PBF",)
SPH = DFSPH + WCSPH + PBF


class Stage(NamedTuple):
    path: str
    methods: tuple[str, ...]
    runs_dry: bool = False  # It acts on bodies, so it also runs while there are no particles.
    is_driving: bool = False  # It sets liquid moving, so a pool settles without it.
    only_on: str = ""  # the one device that needs it, if it merely prepares for another stage

    @property
    def folder(self) -> str:
        return self.path.rpartition(".")[0]


STAGES = [
    Stage("features.sea.mark_ghosts", DFSPH, only_on="GPU"),
    Stage("methods.common.sort_particles", SPH),
    Stage("methods.wcsph.choose_active", WCSPH),
    Stage("methods.common.update_neighbours", SPH),
    # Forces before the pressure solve. WCSPH has no solve, as its pressure is an explicit force.
    Stage("methods.gap_pressure.apply", SPH, runs_dry=True),
    Stage("methods.wcsph.find_pressure", WCSPH),
    Stage("features.tension.find_kicks", SPH, only_on="CPU"),
    Stage("features.liquids.find_interfaces", DFSPH),
    Stage("methods.dfsph.predict", DFSPH),  # gravity, explicit viscosity and the last pressure
    Stage("features.sea.hold_ghosts", DFSPH),
    Stage("features.tension.apply", SPH),
    Stage("methods.pbf.predict", PBF),  # gravity, XSPH and the last pressure
    Stage("methods.gradient_correction.apply", WCSPH + PBF),
    Stage("methods.wcsph.sum_pair_forces", WCSPH),
    Stage("features.viscosity.apply", DFSPH + PBF),
    Stage("features.wall_friction.apply", SPH),
    Stage("methods.wcsph.kick", WCSPH),  # gravity, and the sum of the pairs' forces
    Stage("features.viscosity.apply", WCSPH),
    Stage("features.guides.apply", SPH),
    # The pressure solve, and the move.
    Stage("methods.dfsph.solve_pressure", DFSPH),
    Stage("methods.pbf.solve_constraints", PBF),
    Stage("features.inflows.steer_at_nozzles", SPH),
    Stage("methods.common.move", SPH, runs_dry=True),
    # Forces that need no neighbours.
    Stage("features.vorticity.apply", SPH, runs_dry=True, is_driving=True),
    Stage("features.waves.absorb", SPH),
    Stage("features.fields.apply", SPH, runs_dry=True, is_driving=True),
    Stage("methods.common.damp", SPH),
    # Stages that remove particles.
    Stage("methods.common.begin_removals", SPH, only_on="GPU"),
    Stage("features.sea.relax", DFSPH),
    Stage("features.outflows.remove", SPH),
    Stage("methods.common.count_removals", SPH, only_on="GPU"),
]


@cache
def has_device(folder: str, device: str) -> bool:
    return find_spec(f".{folder}.{device.lower()}", __package__) is not None


def has_method(folder: str, method: str) -> bool:
    """A folder with no stages works on the host alone, and so serves every method."""
    own = [stage for stage in STAGES if stage.folder == folder]
    return not own or any(method in stage.methods for stage in own)


@cache
def function_of(stage: Stage, device: str) -> Callable[[Any], None] | None:
    """Load a stage for a device. There is none if the device does not need it, or lacks it."""
    if stage.only_on not in ("", device) or not has_device(stage.folder, device):
        return None
    module = import_module(f".{stage.folder}.{device.lower()}", __package__)
    return getattr(module, stage.path.rpartition(".")[2])

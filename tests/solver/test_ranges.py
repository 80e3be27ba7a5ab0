"""Every number, at both ends of its range, ends in a finite bake or a refusal."""

from dataclasses import replace

import numpy as np
import pytest
from flotsam import FlotsamError
from flotsam.bake.store.limits import check_room
from flotsam.solver.geometry.rotations import pose_of
from flotsam.solver.geometry.shapes import box, lathe
from flotsam.solver.scene import (
    Body,
    Field,
    Fluid,
    Guide,
    Inflow,
    Joint,
    Liquid,
    Obstacle,
    Scene,
    Tank,
)
from flotsam.solver.settings import (
    BodySettings,
    DomainSettings,
    FluidSettings,
    GuideSettings,
    InflowSettings,
    LiquidSettings,
    RopeSettings,
    SolidSettings,
)
from jobs import written

KINDS = DomainSettings, LiquidSettings, InflowSettings, SolidSettings, BodySettings, RopeSettings
KINDS += (GuideSettings,)
# What a setting needs, to have any effect.
BESIDE = {
    **{name: {"method": "WCSPH"} for name in ("sound_speed", "courant", "artificial_viscosity")},
    "iterations": {"method": "PBF"},
    "wave_period": {"wave_height": 0.01},
    **{name: {"use_open_sea": True, "spacing": 0.025} for name in ("current", "wake_lifetime")},
}
WIND = Field(
    "Wind", "WIND", np.eye(4)[None], np.array([[1, 0, 0, 1, 0, 0, 0, np.inf, 0, 0, np.inf]])
)
CASES = [
    pytest.param(
        kind, name, np.full(np.shape(default), end).tolist(), id=f"{kind.__name__}-{name}-{end:g}"
    )
    for kind in KINDS
    for name, (default, declared) in kind.declarations().items()
    if declared.low is not None
    for end in (declared.low, declared.high)
]


def own_liquid(settings, chosen):
    if not chosen.keys() & FluidSettings.declarations().keys():
        return None
    return Fluid(settings.density, [settings.viscosity], settings.surface_tension, [settings.color])


def spring(chosen):
    rope, pose = RopeSettings(**{"length": 0.1} | chosen), pose_of(np.array([0.4, 0.2, 0.5]))
    sizes = {
        "length": rope.length,
        "spring": (rope.stiffness, rope.damping),
        "end": (0.4, 0.2, 0.3),
    }
    return Joint(
        "Spring", "SPRING", "", "Crate", pose, breaking_force=rope.breaking_force or np.inf, **sizes
    )


def guides(own):
    sizes = {"reach": own.reach, "strengths": own.strength, "speeds": own.speed}
    curve = Guide.along("Curve", [(0, 0.2, 0.2), (0.6, 0.2, 0.5)], **sizes)
    return curve, Guide("Shape", box((0, 0, 0.4), (0.3, 0.4, 0.6)), **sizes)


def scene_with(kind, name, value):
    chosen = {each: {} for each in KINDS} | {
        kind: {name: tuple(value) if np.ndim(value) else value}
    }
    domain = {"spacing": 0.1, "frame_end": 3, "use_whitewater": True} | BESIDE.get(name, {})
    if name == "spacing":  # At 0 it picks one for 30,000 particles.
        domain["frame_end"] = 1
    if name.startswith("frame_"):
        domain |= {"frame_start": value - 2 * (value > 0), "frame_end": value + 2 * (value < 0)}
    tap = InflowSettings(**chosen[InflowSettings])
    water, crate = LiquidSettings(**chosen[LiquidSettings]), BodySettings(**chosen[BodySettings])
    crate = replace(crate, thrust=(1, 0, 0)) if name == "thrust_offset" else crate
    course = pose_of(np.array([0.4, 0.2, 0.2]))[None] if name == "steering_lag" else None
    disc = lathe([(0, 0), (0.1, 0)], (0.45, 0.2, 0.5), 8)
    scene = Scene(
        Tank.between((0, 0, 0), (0.6, 0.4, 0.6)),
        (
            Liquid(
                "Water",
                box((0, 0, 0), (0.3, 0.4, 0.4)),
                water.velocity,
                own_liquid(water, chosen[LiquidSettings]),
            ),
        ),
        (
            Obstacle(
                "Step", box((0.3, 0, 0), (0.6, 0.4, 0.1)), SolidSettings(**chosen[SolidSettings])
            ),
        ),
        (Body("Crate", box((0.3, 0.1, 0.1), (0.5, 0.3, 0.3)), crate, course=course),),
        DomainSettings(**domain | chosen[DomainSettings]),
        inflows=(
            Inflow(
                "Tap",
                disc,
                np.array([tap.speed]),
                whitewater_amount=tap.whitewater_amount,
                fluid=own_liquid(tap, chosen[InflowSettings]),
            ),
        ),
        joints=(spring(chosen[RopeSettings]),) if kind is RopeSettings else (),
        fields=(WIND,),
        guides=guides(GuideSettings(**chosen[kind])) if kind is GuideSettings else (),
    )
    # The fastest need the most steps, which tell no more than a few hundred do.
    is_fast = name in (
        "velocity",
        "speed",
        "spin",
        "current",
        "sound_speed",
        "time_scale",
        "pre_roll",  # An hour is then too many frames, and is refused.
    ) and np.any(value)
    return replace(scene, fps=2400 if is_fast else 24)


@pytest.mark.parametrize(("kind", "name", "value"), CASES)
def test_a_setting_at_an_end_of_its_range(kind, name, value, tmp_path):
    try:
        scene = scene_with(kind, name, value)
        check_room(scene, tmp_path)
        cache = written(tmp_path, scene)
    except FlotsamError as error:
        refusal, cache = str(error), None
    if cache is None:
        print(refusal)
        assert "; " in refusal  # The fault, and then the cure.
        return
    last = cache.frames[-1]
    found = (
        cache.particles(last).position,
        cache.surface(last).vertices,
        cache.whitewater(last).position,
    )
    assert all(np.isfinite(each).all() for each in (*found, cache.moves(last)["Crate"]))

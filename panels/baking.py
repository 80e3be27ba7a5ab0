"""A domain's bake: making it, showing it, and its figures."""

from contextlib import suppress
from typing import Any

from ..bake.cache import open_bake
from ..bake.summary import describe_frame
from ..bake.worker.run import Run
from ..bridge.data.objects import Context, Object
from ..bridge.data.starts import record_of
from ..bridge.display import playback
from ..bridge.preview import compiling, views
from ..bridge.preview.live import Live, SetUp
from ..bridge.preview.previews import Preview
from ..bridge.session import baking, checking, paths, screen
from ..examples.daylight import has_sun
from ..solver.errors import FlotsamError, Problem
from .common import DomainPanel, draw_fact, draw_properties, draw_sentence

_MOST_PROBLEMS = 12
_WITHOUT_PARTICLES = (
    "Without its particles, a bake cannot be remeshed, give a start, or show them beside its"
    " surface. It still plays and resumes"
)
_VIEWS = {"show_setup": (SetUp, "Set-up"), "preview": (Preview, "Preview"), "live": (Live, "Live")}


class PHYSICS_PT_flotsam_bake(DomainPanel):
    bl_label = "Frames and Cache"

    def draw(self, context: Context) -> None:
        column, settings = self.settings_column(context)
        column.prop(settings, "cache_dir", placeholder="Automatic")
        draw_properties(column.column(align=True), settings, "frame_start", "frame_end")
        column.prop(settings, "pre_roll")
        draw_properties(column, settings, "camera_object", "keep_particles")
        if not settings.keep_particles:
            draw_sentence(column, context, _WITHOUT_PARTICLES, "INFO")
        _draw_start(column, context.object)


def draw_controls(layout: Any, context: Context, domain: Object) -> None:
    """Draw the buttons, what is baked, and the problems."""
    if not draw_buttons(layout, domain):
        return
    said = _draw_state(layout, context, domain) if domain.flotsam.domain.bake_folder else []
    for problem in screen.problems.get(domain.session_uid, [])[:_MOST_PROBLEMS]:
        if problem.message not in said:
            draw_problem(layout, context, problem)


def draw_buttons(layout: Any, domain: Object) -> bool:
    """Draw the buttons and return True. While a bake runs, draw its progress and return False."""
    row = layout.row(align=True)
    if bake := baking.running.get(domain.session_uid):
        draw_progress(row, bake.run)
        row.operator("flotsam.stop", text="", icon="X")
        return False
    view = views.of(domain)
    for name, (kind, text) in _VIEWS.items():
        is_open = isinstance(view, kind)
        row.operator("flotsam.stop" if is_open else f"flotsam.{name}", text=text, depress=is_open)
    row.operator("flotsam.live", text="", icon="REC").use_record = True
    row = layout.row(align=True)
    for name in ("check", "bake", "resume", "free"):
        row.operator(f"flotsam.{name}")
    row.menu("PHYSICS_MT_flotsam_farm", text="", icon="DOWNARROW_HLT")
    if compiling.is_running():
        layout.label(text="Compiling (first use only)", icon="TIME")
    return True


def _draw_start(layout: Any, domain: Object) -> None:
    settings = domain.flotsam.domain
    if settings.start_mesh:
        row = layout.row(align=True)
        draw_fact(row, "Starts With", f"Frame {record_of(domain).get('frame', '')} of a bake")
        row.operator("flotsam.clear_start", text="", icon="X")
    if settings.bake_folder:
        layout.operator("flotsam.start_from_frame")


def _draw_state(layout: Any, context: Context, domain: Object) -> list[str]:
    first, last = domain.flotsam.domain.baked_frames
    layout.label(text=f"Frames {first} to {last} are baked", icon="CHECKMARK")
    said = [checking.recent_damage(domain), checking.recent_staleness(context, domain)]
    for sentence in filter(None, said):
        draw_sentence(layout, context, sentence, "ERROR")
    if sentence := checking.recent_other_bake(domain):
        draw_sentence(layout, context, sentence, "INFO")
        layout.operator("flotsam.restore_bake", icon="LOOP_BACK")
    if context.engine != "CYCLES" or not has_sun(context):
        layout.operator("flotsam.add_daylight", icon="LIGHT_SUN")
    return said


class _Baked(DomainPanel):
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(context.object.flotsam.domain.bake_folder)


class PHYSICS_PT_flotsam_display(_Baked):
    bl_label = "Display"

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        settings = context.object.flotsam.domain
        for name, kind in playback.OUTPUTS.items():
            if obj := getattr(settings, name):
                column = layout.column(heading=kind.title(), align=True)
                column.prop(obj, "hide_viewport", text="Viewports", invert_checkbox=True, toggle=0)
                column.prop(obj, "hide_render", text="Renders", invert_checkbox=True, toggle=0)
        draw_properties(layout, settings, "particle_color", "viewport_share", "use_light_viewport")


class PHYSICS_PT_flotsam_statistics(_Baked):
    bl_label = "Statistics"

    def draw(self, context: Context) -> None:
        column = self.split_layout().column(align=True)
        folder = paths.bake_folder(context.object)
        first, last = context.object.flotsam.domain.baked_frames
        frame = min(max(context.scene.frame_current, first), last)
        draw_fact(column, "Frame", str(frame))
        if not folder or checking.recent_damage(context.object):  # The root panel says what.
            return
        with suppress(FlotsamError):
            stats = open_bake(folder).stats(frame)
            for label, value in describe_frame(stats).items():
                draw_fact(column, label, value)


def draw_selector(layout: Any, subject: str, text: str, icon: str) -> None:
    layout.operator("flotsam.select", text=text, icon=icon, translate=False).subject = subject


def draw_problem(layout: Any, context: Context, problem: Problem) -> None:
    if problem.subject:
        draw_selector(layout, problem.subject, problem.subject, "RESTRICT_SELECT_OFF")
    draw_sentence(layout, context, problem.message, "CANCEL" if problem.is_fatal else "ERROR")


def draw_progress(layout: Any, run: Run) -> None:
    text = "Compiling (first use only)" if run.stage == "Compiling" else run.stage
    if run.stage == "Baking" and run.frames:
        text = f"Frame {run.frames[-1]} of {run.wanted[-1]}"
        if run.seconds_left is not None:
            text += f", {_duration(run.seconds_left)} left"
    layout.progress(factor=run.share, text=text)


def _duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"

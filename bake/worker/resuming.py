"""Simulating the frames that a bake lacks, so that they fit the ones that it has."""

import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from ...solver.frame import Frame
from ...solver.simulation import Simulation
from ..store.checkpoint import PRE_ROLL, checkpoint_interval, load_checkpoint, save_checkpoint
from .frame_files import stored_frame, stored_moves
from .overlap import Overlap, Wait, writers_for
from .writer import FrameWriter

_MISFITS = KeyError, ValueError, IndexError  # A state that does not fit the job raises these.


class FrameSimulator:
    """Simulates frames in rising order, each of which follows a whole one or is the first.

    Checkpoints belong to a folder's own job, so inherited frames go without them.
    """

    def __init__(
        self,
        writer: FrameWriter,
        overlap: Overlap,
        on_pre_roll: Callable[[float], None],
        use_checkpoints: bool = True,
    ) -> None:
        self._use_checkpoints = use_checkpoints
        self._writer = writer
        self._overlap = overlap
        self._on_pre_roll = on_pre_roll
        self._first = writer.scene.settings.frame_start
        self._simulation: Simulation | None = None
        self._saved = self._first - 1  # the checkpoint's frame
        self._saved_at = time.monotonic()

    def write(self, number: int, then: Callable[[], None], is_last: bool = False) -> None:
        """Simulate and write a frame, and `then` call back, perhaps after this has returned."""
        simulation = self._simulation
        if not simulation or simulation.number != number - 1:
            self._overlap.wait()
            simulation = self._simulation = self._just_before(number)
        if simulation.number < number:
            simulation.advance()
        state, frame = simulation.snapshot()
        is_due = is_last or time.monotonic() - self._saved_at >= checkpoint_interval(state)
        if is_saved := is_due and self._use_checkpoints and number >= self._saved:
            self._saved_at = time.monotonic()

        def store(wait_for_earlier: Wait) -> None:
            self._writer.write(frame(), wait_for_earlier)
            if is_saved:
                save_checkpoint(state, self._writer.cache.folder)
            then()

        self._overlap.hand_over(store, writers_for(simulation.scene, len(state["particle_id"])))

    def _just_before(self, number: int) -> Simulation:
        writer = self._writer
        simulation = self._restored(number) or self._simulation or self._begun()
        needed = writer.needed_for(number)
        while True:
            if simulation.number in needed and not writer.keeps_particles:
                writer.pass_by(simulation.frame())
            if simulation.number >= number - 1:
                break
            simulation.advance()
        if number > self._first and writer.cache.has_particles(number - 1):
            stored, own = stored_frame(writer.cache, number - 1), simulation.frame()
            # Another version or processor takes another course, and the liquid would jump.
            if not _is_same(stored, own, writer.scene.spacing):
                simulation.adopt(stored, stored_moves(writer.cache, max(number - 2, self._first)))
        return simulation

    def _begun(self) -> Simulation:
        """Return a simulation on the first frame. A new bake needs the pre-roll's frames too."""
        writer = self._writer
        scene = writer.scene
        folder = writer.cache.folder
        is_needed = writer.keeps_particles or writer.has_whitewater
        # A bake of format 1 or 2 may never have had them.
        is_settled = not is_needed or (writer.earlier and writer.cache.keeps_particles)
        may_reuse = self._use_checkpoints and (is_settled or writer.pre_roll.is_whole)
        if may_reuse and (state := load_checkpoint(folder, PRE_ROLL)):
            with suppress(*_MISFITS):
                return Simulation(scene, state)
        simulation = Simulation(scene, on_pre_roll=self._on_pre_roll, pre_roll_sink=writer.pre_roll)
        if scene.pre_roll_frames and self._use_checkpoints:
            save_checkpoint(simulation.state(), folder, PRE_ROLL)
        return simulation

    def _restored(self, number: int) -> Simulation | None:
        """Return the checkpoint's simulation, if that is the shortest way to the frame."""
        state = load_checkpoint(self._writer.cache.folder) if self._use_checkpoints else None
        if state and int(state["frame"]) in self._writer.earlier:
            self._saved = int(state["frame"])
            if not self._writer.can_skip_to(self._saved, number):
                return None
            if (self._simulation.number if self._simulation else -np.inf) < self._saved < number:
                with suppress(*_MISFITS):
                    return Simulation(self._writer.scene, state)
        return None


def _is_same(stored: Frame, own: Frame, spacing: float) -> bool:
    """Tell whether a frame is the stored one, but for the rounding of that."""
    is_alike = stored.position.shape == own.position.shape
    return is_alike and np.allclose(stored.position, own.position, rtol=0, atol=0.01 * spacing)

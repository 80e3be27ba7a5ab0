"""Draining the films between unlike liquids, once a frame."""

from ...stepping.driver import Arrival, Driver
from .drainage import drain


class Draining(Driver):
    def arrive(self, arrival: Arrival) -> None:
        run, particles = self.run, arrival.particles
        if not (arrival.seconds and len(particles)):
            return
        if drain(particles, arrival.surroundings, run.units, arrival.seconds, run.steps):
            run.backend.load(particles)


DRIVER = Draining

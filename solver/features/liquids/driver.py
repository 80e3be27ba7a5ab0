"""Draining the films between unlike liquids, once a frame."""

from ...stepping.driver import Arrival, Driver
from .drainage import drain


class Draining(Driver):
    def arrive(self, arrival: Arrival) -> None:
        if arrival.seconds and len(arrival.particles) and drain(arrival, self.run):
            self.run.backend.load(arrival.particles)

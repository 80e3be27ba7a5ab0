"""What a scene asks of a card. This needs no wgpu, so Blender's own process can read it."""

from typing import NamedTuple

BYTES_A_PARTICLE = 500  # In all buffers together, with surface tension and room to grow.
BYTES_A_CONTACT = 80  # With room to grow.
_BYTES_A_SAMPLE, _BYTES_A_TRIANGLE = 72, 320  # The last is a deforming one's, in a padded tree.


class Demand(NamedTuple):
    spacing: float = 1.0  # m
    particles: int = 0
    contacts: int = 0  # the most to expect
    samples: int = 0
    triangles: int = 0

    @property
    def memory(self) -> int:
        """The bytes that all its buffers take."""
        liquid = BYTES_A_PARTICLE * self.particles + BYTES_A_CONTACT * self.contacts
        return liquid + _BYTES_A_SAMPLE * self.samples + _BYTES_A_TRIANGLE * self.triangles

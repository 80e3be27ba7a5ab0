"""What a back end knows of the solids, besides their motion."""

from typing import NamedTuple

import numpy as np

from ..definitions.arrays import Floats
from ..parts import FIELD_KINDS
from ..settings import BodySettings
from .bvhs import SolidBvhs
from .listing import Solid
from .samples import Samples, sample_solids


class Boundaries(NamedTuple):
    samples: Samples  # none for the tank, or for a solid that deforms
    bvhs: SolidBvhs  # those of deforming solids are rewritten in place at each step
    materials: Floats  # (s, 2) each solid's skin friction c and adhesion k
    bodies: range  # their numbers among the solids
    field_weights: Floats  # (s, FIELD_KINDS)

    @classmethod
    def of(cls, solids: list[Solid], min_adhesion: float) -> "Boundaries":
        deforming = [index for index, each in enumerate(solids) if each.deformer]
        materials = [
            (each.settings.liquid_friction, max(each.settings.clinging, min_adhesion))
            for each in solids
        ]
        samples = sample_solids([None if each.deformer else each.mesh for each in solids])
        bvhs = SolidBvhs.of([each.mesh for each in solids], deforming)
        bodies = range(sum(not each.mass for each in solids), len(solids))
        weights = [
            [own.weight_of(kind) if isinstance(own, BodySettings) else 0.0 for kind in FIELD_KINDS]
            for own in (each.settings for each in solids)
        ]
        return cls(samples, bvhs, np.array(materials, float), bodies, np.array(weights))

"""What a scene needs to know of its guides."""

from collections.abc import Iterator

import numpy as np

from ...errors import FlotsamError, Problem
from ...model.checks import is_invertible
from ...model.description import Description
from ...model.feature import Feature
from ...parts import Guide, Tank
from ...settings import GuideSettings


class Guides(Feature):
    label = "guides"

    def is_used(self, scene: Description) -> bool:
        return bool(scene.guides)

    def far_parts(self, scene: Description) -> list[Guide]:
        return [each for each in scene.guides if not guide_may_act(each, scene.reach)]

    def check_parts(self, scene: Description) -> Iterator[Problem]:
        for guide in scene.guides:
            if fault := _fault_of(guide):
                yield Problem(guide.name, f'Guide "{guide.name}" {fault}')

    def check(self, scene: Description) -> Iterator[Problem]:
        for guide in (each for each in scene.guides if each.reach < scene.spacing):
            fault = f"reaches less than a spacing; raise its Reach to {3 * scene.spacing:.2g} m"
            yield Problem(guide.name, f'Guide "{guide.name}" {fault}', is_fatal=False)

    def speeds(self, scene: Description) -> list[float]:
        acting = (each for each in scene.guides if guide_may_act(each, scene.reach))
        return [float(np.abs(each.speeds).max()) for each in acting]


def guide_may_act(guide: Guide, tank: Tank) -> bool:
    """Tell whether a guide can reach the tank. One that rides on a body always can."""
    if guide.carrier or not len(guide.mesh.vertices):
        return True
    return tank.comes_near(guide.mesh.vertices, guide.poses, guide.reach)


def _fault_of(guide: Guide) -> str:
    vertices, edges = guide.mesh.vertices, guide.edges
    try:
        for pick in (np.min, np.max):
            strength, speed = float(pick(guide.strengths)), float(pick(guide.speeds))
            GuideSettings(strength=strength, speed=speed, reach=guide.reach)
    except FlotsamError as error:
        return f"is out of range: {error}"
    if not (np.isfinite(vertices).all() and (guide.poses is None or is_invertible(guide.poses))):
        return "has a vertex or a pose that is no number; mend it"
    if guide.kind != "FLOW":
        cure = "give it some, or leave a curve's Type on Auto"
        return "" if guide.mesh.area else f"has no faces; {cure}"
    if edges is None or edges.dtype.kind not in "iu" or (np.abs(edges) >= len(vertices)).any():
        return "has no edges between its vertices; give it some"
    return "" if np.diff(vertices[edges], axis=1).any() else "has no length; draw it out"

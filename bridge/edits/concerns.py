"""Which edits concern a bake, the panel's estimate, the set-up's view and Live."""

from functools import cache
from typing import NamedTuple

from ...solver.definitions.arguments import arguments_of
from ...solver.scene import Scene
from ..settings.properties import SETTINGS


class Concern(NamedTuple):
    stages: tuple[str, ...]  # those whose settings count
    is_present: bool = False  # Animated values count as they are now, and their keys do not.
    is_live: bool = False  # What Live follows as it runs is left out.
    is_rough: bool = False  # No mesh is read, because a panel asks at every redraw.
    # Files store a bake's fingerprints. So what they newly see must wait for a new revision.
    revision: int = 2


BAKE = Concern(("solve",))
SET_UP = Concern(("solve", "device"), is_present=True)
LIVE = SET_UP._replace(is_live=True)
ESTIMATE = Concern(
    ("solve", "device", "surface", "whitewater", "cache"), is_present=True, is_rough=True
)

# For each role, the scene's group of such parts, and their class, which is named like the role.
GROUPS = {
    each.kind.__name__.upper(): (name, each.kind)
    for name, each in arguments_of(Scene).items()
    if each.is_group and each.kind
}
_ARGUMENTS = [(role, e) for role, (_, kind) in GROUPS.items() for e in arguments_of(kind).values()]
DRAGGED_ROLES = {role for role, each in _ARGUMENTS if each.is_dragged}
LIVE_ROLES = DRAGGED_ROLES | {role for role, each in _ARGUMENTS if each.is_live}


@cache
def settings_for(role: str, concern: Concern) -> tuple[str, ...]:
    """Return the names of those settings of a role that count, in their declared order."""
    declared = SETTINGS[role].declarations() if role in SETTINGS else {}
    is_steady = concern.is_rough and role == "BODY"  # Its keyed thrust changes on every frame.
    return tuple(
        name
        for name, (_, each) in declared.items()
        if each.stage in concern.stages
        and not (concern.is_live and each.is_live)
        and not (is_steady and each.is_keyable)
    )

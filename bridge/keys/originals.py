"""What a bake changes on the artist's objects, kept in the .blend so that Free can put it back."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...solver.errors import Problem
from ..data.objects import Object, all_objects, owner_of, temporarily
from . import body_actions, format_1, targets

# A bake may change only these settings, and it gives them these values.
_WHILE_BAKED: dict[str, Any] = {
    "hide_render": True,
    "display_type": "WIRE",
    "rigid_body.kinematic": True,
    "rigid_body.type": "PASSIVE",
}


def replace(obj: Object, bake: str, paths: list[str]) -> None:
    """Change settings, and remember them. One that an earlier bake changed stays as it is now."""
    original = obj.flotsam.original
    earlier = _replaced(obj)
    for path in paths:
        owner, name = owner_of(obj, path)
        if owner and path not in earlier:
            earlier[path] = getattr(owner, name)
            setattr(owner, name, _WHILE_BAKED[path])
    original.bake = bake
    original.replaced = json.dumps(earlier)


def restore(objects: list[Object]) -> list[Problem]:
    """Take away what a bake gave them, and return a remark on each thing that has to stay."""
    changed = [obj for obj in objects if obj.flotsam.original.bake and obj.is_editable]
    bodies = [obj for obj in changed if obj.flotsam.original.rest]
    remarks = targets.remove_targets(bodies) + body_actions.remove_actions(bodies)
    for obj in changed:
        if format_1.is_its_body(obj):
            remarks += format_1.restore(obj)
        else:
            for path, earlier in _replaced(obj).items():
                owner, name = owner_of(obj, path)
                if owner and getattr(owner, name) == _WHILE_BAKED[path]:  # Else the artist set it.
                    setattr(owner, name, earlier)
        obj.flotsam.property_unset("original")
        obj.update_tag(refresh={"OBJECT", "TIME"})
    return remarks


def changed_by(bake: str) -> list[Object]:
    return [obj for obj in all_objects() if bake and obj.flotsam.original.bake == bake]


@contextmanager
def unbaked(objects: list[Object]) -> Iterator[None]:
    """Put the objects back for a while, because a bake must never start from baked keys."""
    bodies = [obj for obj in objects if obj.flotsam.original.rest]
    were_active = (e for e in bodies if _replaced(e).get("rigid_body.type") == "ACTIVE")
    constraints = (each for obj in bodies for each in targets.baked_constraints(obj))
    with (
        temporarily(filter(None, (obj.rigid_body for obj in were_active)), "type", "ACTIVE"),
        temporarily(constraints, "enabled", False),
        body_actions.at_rest(bodies),
        format_1.unbaked(list(filter(format_1.is_its_body, objects))),
    ):
        yield


def _replaced(obj: Object) -> dict[str, Any]:
    return json.loads(obj.flotsam.original.replaced or "{}")

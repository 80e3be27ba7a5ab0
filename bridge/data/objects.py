"""Finding the objects that take part, and making Blender evaluate them."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from bpy_extras import anim_utils

from ...solver.errors import FlotsamError, Problem

# Blender's stubs know nothing of `Object.flotsam`, and make every pointer optional.
Object = Any
Context = Any


def all_objects() -> list[Object]:
    return list(bpy.data.objects)


def editable_objects() -> list[Object]:
    return [obj for obj in bpy.data.objects if obj.is_editable]


def with_role(context: Context, *roles: str) -> list[Object]:
    """Find the objects with these roles, sorted by name so that their age cannot change a bake."""
    found = (obj for obj in context.view_layer.objects if obj and obj.flotsam.role in roles)
    return sorted(found, key=lambda obj: obj.name_full)


def find_domain(context: Context) -> Object:
    """Return the active object's domain, or else the scene's only one."""
    context.view_layer.update()
    if domain := domain_of(context, context.view_layer.objects.active):
        return domain
    if not (domains := with_role(context, "DOMAIN")):
        cure = "give a box the Domain role, in the Physics tab's Flotsam panel"
        raise FlotsamError(f'Scene "{context.scene.name}" has no domain; {cure}')
    names = " and ".join(f'"{each.name}"' for each in domains)
    raise FlotsamError(f"{names} are all domains; make one the active object")


def domain_of(context: Context, obj: Object | None) -> Object | None:
    """Return the domain that an object is, shows or takes part in, if there is exactly one."""
    domains = with_role(context, "DOMAIN")
    if obj in domains:
        return obj
    if obj and len(domains) > 1:
        is_part = obj.flotsam.role != "NONE"
        domains = [e for e in domains if is_shown_by(e, obj) or (is_part and _lies_in(obj, e))]
    return domains[0] if len(domains) == 1 else None


def is_shown_by(domain: Object, obj: Object) -> bool:
    own = domain.flotsam.domain
    return obj in (own.surface_object, own.particles_object, own.whitewater_object)


def _lies_in(obj: Object, domain: Object) -> bool:
    origin = domain.matrix_world.inverted_safe() @ obj.matrix_world.translation
    return all(min(e) <= at <= max(e) for at, *e in zip(origin, *domain.bound_box, strict=True))


def by_uid(uid: int) -> Object | None:
    """Find an object by its `session_uid`, which outlasts an undo, unlike a reference to it."""
    return next((obj for obj in bpy.data.objects if obj.session_uid == uid), None)


def role_settings(obj: Object) -> Any:
    """Return the property group of an object's role, which must not be NONE."""
    return getattr(obj.flotsam, obj.flotsam.role.lower())


def is_source(obj: Object) -> bool:
    return obj.flotsam.role in ("LIQUID", "INFLOW")


def has_field(obj: Object) -> bool:
    return bool(obj.field and obj.field.type != "NONE")


def lineage(obj: Object) -> Iterator[Object]:
    """Yield an object and then its ancestors."""
    while obj:
        yield obj
        obj = obj.parent


def warning(obj: Object, text: str) -> Problem:
    return Problem(obj.name_full, f'"{obj.name_full}" {text}', is_fatal=False)


def require_editable(obj: Object, role: str) -> None:
    """Refuse an object on which a bake would not be saved, or could not be freed."""
    name = obj.name_full
    if not obj.is_editable:
        raise FlotsamError(f'{role} "{name}" is linked; make it local, or override it', name)
    if obj.override_library and obj.override_library.reference.flotsam.original.bake:
        cure = "free it there, or make it local"
        raise FlotsamError(f'{role} "{name}" is baked in its library; {cure}', name)


def owner_of(obj: Object, path: str) -> tuple[Any, str]:
    """Return the struct that a data path ends in (None if it is gone), and the property's name."""
    above, _, name = path.rpartition(".")
    try:
        return (obj.path_resolve(above) if above else obj), name
    except ValueError:
        return None, name


def link_beside(obj: Object, neighbour: Object) -> None:
    """Link it to a local collection that a scene shows. The rigid body world's is not shown."""
    roots = [scene.collection for scene in neighbour.users_scene]
    shown = [each for root in roots for each in (root, *root.children_recursive)]
    local = (each for each in neighbour.users_collection if each.is_editable and each in shown)
    next((each for each in local if not each.override_library), roots[0]).objects.link(obj)


def channels_of(animation: Any) -> Any:
    """Return the channelbag that holds the curves of some animation data or of a strip, if any."""
    if not (animation and animation.action and animation.action_slot):
        return None
    return anim_utils.action_get_channelbag_for_slot(animation.action, animation.action_slot)


def frame_rate(context: Context) -> float:
    return context.scene.render.fps / context.scene.render.fps_base


def metres_per_unit(context: Context) -> float:
    units = context.scene.unit_settings
    return 1.0 if units.system == "NONE" else float(f"{units.scale_length:.6g}")


def remove_if_unused(blocks: list[Any]) -> None:
    """Remove data-blocks in order, because one may be the last user of the next."""
    for block in blocks:
        if block and not block.users:
            bpy.data.batch_remove([block])


@contextmanager
def discarded(block: Any) -> Iterator[Any]:
    try:
        yield block
    finally:
        bpy.data.batch_remove([block])


@contextmanager
def temporarily(owners: Iterable[Any], name: str, value: Any) -> Iterator[None]:
    with ExitStack() as undo:
        for owner in owners:
            if getattr(owner, name) != value:
                undo.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, value)
        yield


@contextmanager
def revealed(context: Context, objects: list[Object]) -> Iterator[None]:
    """Make Blender evaluate these objects' modifiers and motion, however they are hidden.

    It skips what is disabled in viewports, and what is not in the view layer.
    """
    hidden = (each for each in context.scene.collection.children_recursive if each.hide_viewport)
    holders = [each for each in hidden if any(obj.name in each.all_objects for obj in objects)]
    with temporarily([*objects, *holders], "hide_viewport", False), ExitStack() as undo:
        in_layer = set(context.view_layer.objects)
        for obj in dict.fromkeys(objects):
            if obj not in in_layer:
                # Linking it would make it take part, so it is given a linked child instead.
                child = undo.enter_context(discarded(bpy.data.objects.new("Flotsam Reader", None)))
                child.parent = obj
                context.scene.collection.objects.link(child)
                continue
            obj.update_from_editmode()
            if obj.hide_get():
                undo.callback(obj.hide_set, True)
                obj.hide_set(False)
        yield


@contextmanager
def frame_kept(context: Context) -> Iterator[None]:
    scene = context.scene
    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)


_MOST_BYTES = 63 - len(".001")  # Blender 4.5 cuts a name off at 63, and may add a number.


def suffixed(name: str, suffix: str) -> str:
    """Add a suffix to a name. If that makes it too long, the name is cut and the suffix kept."""
    return name.encode()[: _MOST_BYTES - len(suffix)].decode(errors="ignore") + suffix

"""The pieces that examples are built from. All lengths are in metres."""

import math
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from mathutils import Vector
from numpy.typing import ArrayLike

from ..bridge.data.objects import Context, Object, metres_per_unit, with_role
from ..bridge.keys.animation import artists_curves
from ..bridge.sea.quick import sea_round
from ..bridge.sea.tempo import make_linear
from ..bridge.setup.quick import add_mesh
from ..bridge.setup.rigid_bodies import add_joint
from ..solver.geometry.shapes import box_quads
from ..solver.settings import Triple
from . import looks
from .models import Model, turned


class Stage:
    def __init__(self, context: Context, name: str) -> None:
        self._context = context
        self.units = 1 / metres_per_unit(context)
        self._collection: Any = bpy.data.collections.new(name)
        context.scene.collection.children.link(self._collection)
        # The example stands beside any other, so that no tank takes another's liquid.
        context.view_layer.update()
        domains = with_role(context, "DOMAIN")
        corners = (obj.matrix_world @ Vector(each) for obj in domains for each in obj.bound_box)
        self._offset = max((2 * self.units + corner.y for corner in corners), default=0.0)

    def mesh(
        self, name: str, vertices: ArrayLike, faces: Iterable[Any], role: str, material: Any = None
    ) -> Object:
        obj = add_mesh(self._collection, name, np.multiply(vertices, self.units), faces)
        obj.flotsam.role = role
        if material:
            obj.data.materials.append(material)
        return obj

    def assembly(self, name: str, place: ArrayLike, role: str, *parts: tuple[Model, Any]) -> Object:
        """Join models, each with its material, into one object. Curved parts are shaded smooth."""
        points: list[Any] = []
        faces, slots = [], []
        for slot, ((vertices, polygons), _) in enumerate(parts):
            faces += [[len(points) + index for index in face] for face in polygons]
            slots += [slot] * len(polygons)
            points += list(vertices + np.asarray(place, float))
        obj = self.mesh(name, points, faces, role)
        for _, material in parts:
            obj.data.materials.append(material)
        obj.data.polygons.foreach_set("material_index", slots)
        obj.data.set_sharp_from_angle(angle=math.radians(40))
        return obj

    def box(
        self, name: str, low: ArrayLike, high: ArrayLike, role: str, material: Any = None
    ) -> Object:
        return self.mesh(name, *box_quads(low, high), role, material)

    def tank(self, size: Triple, spacing: float, frames: int, floor: Any, **settings: Any) -> None:
        """Add a domain that reaches from the origin to `size`, with a wide floor and a camera."""
        self.domain = self.box("Tank", (0, 0, 0), size, "DOMAIN")
        self.set(spacing=spacing * self.units, frame_start=1, frame_end=frames, **settings)
        self.size = size
        self.floor((size[0] / 2, 0, 0), size[0], floor)
        self.add_camera(200)

    def set(self, **settings: Any) -> None:
        """Change the domain's settings, in the order given."""
        for name, value in settings.items():
            setattr(self.domain.flotsam.domain, name, value)

    def floor(self, middle: ArrayLike, length: float, material: Any) -> None:
        """Lay a floor just inside a tank of that length, so that no air lies under the liquid."""
        corners = length * np.array([(30 * a, 30 * b, 3e-4) for a, b in looks.SQUARE])
        self.mesh("Floor", corners + middle, [range(4)], "NONE", material)

    def sea(self, hull: Object, frames: range) -> None:
        """Add an open sea round a hull, and a camera."""
        self._context.view_layer.update()
        self.size = tuple(np.divide(hull.dimensions, self.units))
        self.add_camera(2000)
        self.domain = sea_round(self._context, hull, self._collection, frames)

    def travel(self, obj: Object, way: ArrayLike, frames: range) -> None:
        """Key an object to move by `way` at a steady speed."""
        start = np.array(obj.location)
        for frame, share in ((frames[-1], 1), (frames[0], 0)):
            obj.location = start + np.multiply(way, share * self.units)
            obj.keyframe_insert("location", frame=frame)
        make_linear(obj)

    def moor(self, body: Object, eye: ArrayLike, anchor: ArrayLike) -> None:
        self._context.view_layer.update()
        rope = add_joint(self._context, body, None, "ROPE")
        settings = rope.flotsam.rope
        rope.location, settings.end.location = (np.multiply(e, self.units) for e in (anchor, eye))
        settings.length = 1.02 * (rope.location - settings.end.location).length

    def add_camera(self, sizes_far: float) -> None:
        lens: Any = bpy.data.cameras.new("Camera")
        size = self.size[0] * self.units
        lens.clip_start, lens.clip_end = size / 100, sizes_far * size
        self.camera = self._add(lens)
        self._context.scene.camera = self._context.scene.camera or self.camera

    def view(self, place: ArrayLike, target: ArrayLike, lens: float, f_stop: float = 0) -> None:
        """Aim the camera. With an `f_stop`, only the target is sharp."""
        self._aim(self.camera, place, target)
        camera = self.camera.data
        camera.lens = lens
        camera.dof.use_dof = f_stop > 0
        camera.dof.aperture_fstop = f_stop or 8
        camera.dof.focus_distance = float(np.linalg.norm(np.subtract(target, place))) * self.units

    def sun(self, towards: ArrayLike) -> None:
        sun: Any = bpy.data.lights.new("Sun", "SUN")
        sun.energy = 4.5
        sun.angle = math.radians(2)
        sun.color = (1.0, 0.94, 0.84)
        self._aim(self._add(sun), np.multiply(towards, self.size[0]), (0, 0, 0))

    def softbox(
        self, place: ArrayLike, target: ArrayLike, size: tuple[float, float], glow: float
    ) -> None:
        """Add an area light whose face is `glow` times as bright as white."""
        light: Any = bpy.data.lights.new("Softbox", "AREA")
        light.shape = "RECTANGLE"
        light.size, light.size_y = np.multiply(size, self.units)
        light.energy = glow * math.pi * light.size * light.size_y
        self._aim(self._add(light), place, target)

    def tap(self, place: ArrayLike, radius: float, speed: float) -> Object:
        """Add a round inflow that pours down."""
        tap = self.mesh("Tap", *turned([(0, 0), (radius, 0)], place), "INFLOW")
        tap.flotsam.inflow.speed = speed * self.units
        return tap

    def text(self, words: str, place: ArrayLike, size: float, material: Any) -> Object:
        """Add an obstacle of raised letters, lying on the floor."""
        curve: Any = bpy.data.curves.new(words, "FONT")
        curve.body = words
        curve.align_x = curve.align_y = "CENTER"
        curve.extrude = 0.12
        curve.bevel_depth = 0.025
        curve.space_character = 1.1
        curve.materials.append(material)
        obj = self._add(curve)
        obj.location = np.multiply(place, self.units)
        obj.scale = (size * self.units,) * 3
        obj.flotsam.role = "OBSTACLE"
        return obj

    def curve(self, name: str, points: ArrayLike) -> Object:
        """Add a guide that liquid flows along."""
        curve: Any = bpy.data.curves.new(name, "CURVE")
        curve.dimensions = "3D"
        spline = curve.splines.new("POLY")
        rows = np.pad(np.multiply(points, self.units), ((0, 0), (0, 1)), constant_values=1)
        spline.points.add(len(rows) - 1)
        spline.points.foreach_set("co", rows.ravel())
        obj = self._add(curve)
        obj.flotsam.role = "GUIDE"
        return obj

    def hinge(self, body: Object) -> None:
        """Let a body turn about the world's Y, through its own origin."""
        add_joint(self._context, body, None, "HINGE").rotation_euler = (math.pi / 2, 0, 0)

    def attach(self, child: Object, parent: Object) -> None:
        child.parent = parent
        child.location = child.location - parent.location

    def finish(self) -> None:
        for obj in self._collection.objects:
            if any(curve.data_path == "location" for curve in artists_curves(obj)):
                obj.delta_location.y += self._offset  # Its keys would undo a change of location.
            elif not obj.parent:
                obj.location.y += self._offset

    def _add(self, data: Any) -> Object:
        obj: Object = bpy.data.objects.new(data.name, data)
        self._collection.objects.link(obj)
        return obj

    def _aim(self, obj: Object, place: ArrayLike, target: ArrayLike) -> None:
        facing = Vector(np.subtract(target, place).tolist()).to_track_quat("-Z", "Y")
        obj.location = np.multiply(place, self.units)
        obj.rotation_euler = facing.to_euler()

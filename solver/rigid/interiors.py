"""Where the solids leave no room for a liquid or an inflow. docs/scenes.md gives the rules."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from ..definitions.arrays import Flags, Floats
from ..definitions.parameters import GROUND_COVER, GROUND_MIN_WET, HOLE_CLEARANCE
from ..geometry.bvh import Bvh, build_bvh
from ..geometry.mesh import Mesh, transform
from ..geometry.queries import crosses, distances
from ..model.units import Units
from ..solids.listing import Solid
from .parameters import HELD_SHARE
from .poses import Poses

_RAYS = 12  # The level directions in which a vessel must have a wall.
_WHOLLY = 0.95  # The share of a liquid that must lie in its own container.


@dataclass
class Access:
    """What one liquid or inflow can reach. Solids are known by their numbers."""

    ground: Bvh | None = None  # nothing starts under it
    passed: set[int] = field(default_factory=set)  # those that keep nothing out
    holders: list[int] = field(default_factory=list)  # if there are any, it starts only in them
    flooded: dict[int, frozenset[int]] | None = None  # the shells that it is in; or all open ones


class Interiors:
    """Tests points against the solids. An `Access` is decided as they stand on the first frame."""

    def __init__(self, solids: list[Solid], poses: Poses, units: Units) -> None:
        self._solids = solids
        self._poses = poses
        self._inside = units.inside
        self._up = units.gravity.up
        self._named = {k: each for k, each in enumerate(solids) if each.name}
        self._mouths: dict[int, list[tuple[int, Floats]]] = {}

    def access(
        self, name: str, points: Floats, is_in_it: Callable[[Floats], Flags] | None = None
    ) -> Access:
        """Decide what a liquid with these points (n, 3) can reach. An inflow has no `is_in_it`."""
        access = Access(flooded={} if is_in_it else None)
        if not len(points):
            return access
        points = points[~self._find_ground(access, points, may_move=bool(is_in_it))]
        vessels = {}
        in_vessels = np.zeros(len(points), np.bool_)
        for index, solid in self._named.items():
            if index in access.passed or not (solid.is_present(0) and len(points)):
                continue
            local = self._first_local(index, points)
            inside = self._within(index, local, 0)
            is_container = solid.settings.inside == "CONTAINER"
            if is_container and name == solid.name and solid.enclosure(0).mesh.is_closed:
                # The liquid is its own Fill Level's, which is not inside a wall that has thickness.
                access.holders += [index] * bool(inside.mean() > _WHOLLY)
            elif is_container:
                if inside.mean() > HELD_SHARE or (inside.any() and not solid.holds):
                    access.holders.append(index)
            elif name in solid.holds:
                access.passed.add(index)
                access.holders += [index] * solid.enclosure(0).mesh.is_closed
            elif is_in_it and access.flooded is not None and inside.any():
                mouths = self._first_mouths(index)
                wet = (s for s, at in mouths if (is_in_it(at) & ~self._is_under(access, at)).any())
                access.flooded[index] = frozenset(wet)
                vessels[index] = frozenset(shell for shell, _ in mouths)
                in_vessels |= inside & ~self._within(index, local, 0, vessels[index])
        if access.flooded and in_vessels.mean() > HELD_SHARE:
            access.flooded |= vessels
        return access

    def out_of_reach(self, access: Access, points: Floats, frame: int) -> tuple[Flags, str]:
        """Say which points (n, 3) are barred on a frame from 0, and name a solid to blame."""
        barred = self._is_under(access, points)
        culprit = ""
        if access.holders:
            held = [self._within(k, self._local(k, points), frame) for k in access.holders]
            barred |= ~np.any(held, axis=0)
        for index in self._named.keys() - access.passed - set(access.holders):
            if self._may_fill(index, points):
                flooded = None if access.flooded is None else access.flooded.get(index, frozenset())
                if (inside := self.fills(index, points, frame, flooded)).any():
                    barred |= inside
                    culprit = self._solids[index].name
        return barred, culprit

    def fills(
        self, index: int, points: Floats, frame: int, flooded: frozenset[int] | None = None
    ) -> Flags:
        """Say which points are in a solid now, but not in its flooded or open shells."""
        solid = self._solids[index]
        if solid.settings.inside == "SHELL":
            return np.zeros(len(points), np.bool_)
        if flooded is None:
            mouths = solid.mouths(frame) if solid.deformer else self._first_mouths(index)
            flooded = frozenset(shell for shell, _ in mouths)
        return self._within(index, self._local(index, points), frame, flooded)

    def inside_hulls(self, points: Floats, bodies: Iterable[int]) -> Flags:
        """Say which points (n, 3) have one of the bodies under them and on four sides."""
        is_aboard = np.zeros(len(points), np.bool_)
        for index in sorted(set(bodies) & set(self._beside(points, 0.0))):
            low, high = self._poses.boxes[index]
            rows = np.flatnonzero(((points > low) & (points < high)).all(axis=1))
            for way in np.vstack([-np.eye(3), np.eye(3)[:2]]) * (high - low):
                rows = rows[self._crosses(index, points[rows], way, 0)]
            is_aboard[rows] = True
        return is_aboard

    def held_by(self, name: str, points: Floats) -> Flags:
        """Say which points (n, 3) have the named solid all round them and under them.

        A solid that stands on the tank's floor needs no bottom, where it is open at the top.
        """
        index, solid = next(each for each in self._named.items() if each[1].name == name)
        bvh = solid.enclosure(0).bvh
        local = self._local(index, points)
        far = 2 * np.linalg.norm(np.ptp(solid.enclosure(0).mesh.bounds, axis=0))
        up, *level = np.linalg.svd(self._up[None])[2] @ self._poses.rotation[index] * far
        up *= np.sign(up @ (self._up @ self._poses.rotation[index]))
        is_held = crosses(bvh, local, -up)
        lowest = self._poses.boxes[index] * self._up
        if lowest.min(axis=0).sum() < (self._inside * self._up).min(axis=0).sum() + HOLE_CLEARANCE:
            is_held |= ~crosses(bvh, local, up)
        for angle in (np.arange(_RAYS) + 0.1) * 2 * np.pi / _RAYS:
            way = math.cos(angle) * level[0] + math.sin(angle) * level[1]
            is_held[is_held] = crosses(bvh, local[is_held], way)
        return is_held

    def distance_to(self, points: Floats, reach: float, frame: int) -> Floats:
        """Measure the distance to the solids as they now stand. It is infinite past `reach`."""
        least = np.full(len(points), math.inf)
        for index in self._beside(points, reach):
            bvh = self._solids[index].enclosure(frame).bvh
            least = np.minimum(least, distances(bvh, self._local(index, points), reach))
        return least

    def meet_solids(self, starts: Floats, way: Floats, frame: int) -> tuple[Flags, bool]:
        """Say which points hit a solid on a `way` (3,) or (n, 3), and if any hits a free body."""
        is_stopped = np.zeros(len(starts), np.bool_)
        by_body = False
        for index in self._beside(starts, float(np.abs(way).max())):
            is_stopped |= (is_met := self._crosses(index, starts, way, frame))
            by_body |= bool(is_met.any() and self._poses.inverse_mass[index])
        return is_stopped, by_body

    def meet_obstacles(self, starts: Floats, way: Floats, frame: int) -> Flags:
        """Say which points (n, 3) hit a solid other than a body, all on the same `way` (3,)."""
        is_met = np.zeros(len(starts), np.bool_)
        for index in self._beside(np.vstack([starts, starts + way]), HOLE_CLEARANCE):
            if not self._solids[index].mass:
                is_met |= self._crosses(index, starts, way, frame)
        return is_met

    def _crosses(self, index: int, starts: Floats, way: Floats, frame: int) -> Flags:
        bvh = self._solids[index].enclosure(frame).bvh
        return crosses(bvh, self._local(index, starts), way @ self._poses.rotation[index])

    def _beside(self, points: Floats, reach: float) -> list[int]:
        if not len(points):
            return []
        low, high = self._poses.boxes.swapaxes(0, 1)
        is_near = (low < points.max(0) + reach) & (high > points.min(0) - reach)
        return [index for index in self._named if is_near[index].all()]

    def first_distance(self, points: Floats, reach: float, but: int = 0) -> Floats:
        """Measure the distance to the solids, `but` for one, as they stand on the first frame."""
        least = np.full(len(points), math.inf)
        for index, solid in self._named.items():
            local = self._first_local(index, points)
            low, high = solid.enclosure(0).mesh.bounds
            is_near = ((local > low - reach) & (local < high + reach)).all(axis=1).any()
            if index != but and is_near and solid.is_present(0):
                least = np.minimum(least, distances(solid.enclosure(0).bvh, local, reach))
        return least

    def first_contain(self, points: Floats, but: int = 0) -> Flags:
        """Say which points are in a closed solid on the first frame, unless that holds liquid."""
        inside = np.zeros(len(points), np.bool_)
        for index, solid in self._named.items():
            local = self._first_local(index, points)
            counts = solid.is_present(0) and not solid.is_hollow
            if index != but and counts and self._within(index, local, 0).any():
                inside |= self._within(index, local, 0, frozenset(s for s, _ in solid.mouths(0)))
        return inside

    def _first_mouths(self, index: int) -> list[tuple[int, Floats]]:
        """List each mouth's shell, and the places in the mouth that no wall or solid blocks."""
        if index not in self._mouths:
            self._mouths[index] = []
            solid = self._solids[index]
            low, high = self._inside
            for shell, probes in solid.mouths(0):
                at = transform(solid.pose, probes)
                at = at[((at > low + HOLE_CLEARANCE) & (at < high - HOLE_CLEARANCE)).all(axis=1)]
                at = at[self.first_distance(at, HOLE_CLEARANCE, index) == math.inf]
                if len(at := at[~self.first_contain(at, index)]):
                    self._mouths[index].append((shell, at))
        return self._mouths[index]

    def _find_ground(self, access: Access, points: Floats, may_move: bool) -> Flags:
        """Give `access` its ground, if there is any, and say which points are under that.

        A fill is over before anything moves, so its ground `may_move`.
        """
        sheets, named = {}, {}
        for index, solid in self._named.items():
            inside = solid.settings.inside
            if solid.mass or not (solid.is_still or (may_move and solid.is_present(0))):
                continue
            is_sheet = solid.enclosure(0).is_single_layer(self._up @ solid.pose[:3, :3])
            if is_sheet or inside == "SOLID":
                mesh = solid.enclosure(0).mesh.transformed(solid.pose)
                below, above = self._sides(build_bvh(mesh), points)
                is_ceiling = above.mean() > GROUND_COVER and below.mean() < GROUND_MIN_WET
                is_slab = (below | above).mean() > GROUND_COVER and (below & ~above).any()
                if inside == "SOLID" and (is_sheet or is_slab):
                    named[index] = mesh
                elif inside == "AUTO" and (below | above).any() and not is_ceiling:
                    sheets[index] = mesh
        if sheets:
            below, above = self._sides(build_bvh(Mesh.joined([*sheets.values()])), points)
            if (below | above).mean() > GROUND_COVER and below.mean() > GROUND_MIN_WET:
                named |= sheets
        if named:
            access.ground = build_bvh(Mesh.joined([*named.values()]))
            access.passed |= {k for k in named if self._solids[k].is_landscape(self._up)}
        return self._is_under(access, points)

    def _is_under(self, access: Access, points: Floats) -> Flags:
        if access.ground is None:
            return np.zeros(len(points), np.bool_)
        below, above = self._sides(access.ground, points)
        return above & ~below

    def _sides(self, sheet: Bvh, points: Floats) -> tuple[Flags, Flags]:
        """Say whether the sheet is below each point, and whether it is above."""
        far = 2 * np.linalg.norm(np.abs([*sheet.boxes[2:4], *self._inside]).max(axis=0))
        return crosses(sheet, points, -far * self._up), crosses(sheet, points, far * self._up)

    def _may_fill(self, index: int, points: Floats) -> bool:
        """Rule a solid out cheaply, since it is costly to find what a deforming one encloses."""
        low, high = self._poses.bounds[index]
        is_rigid = not self._solids[index].deformer
        is_near = is_rigid or ((points > low) & (points < high)).all(axis=1).any()
        return bool(self._poses.is_present[index] and is_near)

    def _within(
        self, index: int, local: Floats, frame: int, without: frozenset[int] = frozenset()
    ) -> Flags:
        interior = self._solids[index].enclosure(frame).interior(without)
        return interior.contains(local) if interior else np.zeros(len(local), np.bool_)

    def _local(self, index: int, points: Floats) -> Floats:
        return (points - self._poses.centre[index]) @ self._poses.rotation[index]

    def _first_local(self, index: int, points: Floats) -> Floats:
        pose = self._solids[index].pose
        return (points - pose[:3, 3]) @ pose[:3, :3]

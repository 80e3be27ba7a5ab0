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

_RAYS, _WHOLLY = 12, 0.95


@dataclass
class Access:
    """What one liquid or inflow can reach. Solids are known by their numbers."""

    ground: Bvh | None = None  # nothing starts under it
    passed: set[int] = field(default_factory=set)  # those that keep nothing out
    holders: list[int] = field(default_factory=list)  # if there are any, it starts only in them
    flooded: dict[int, frozenset[int]] | None = None  # the shells that it is in; or all open ones


class Interiors:
    """An `Access` is decided among the solids as they stand on the first frame."""

    def __init__(self, solids: list[Solid], poses: Poses, units: Units) -> None:
        self._solids, self._poses, self._inside, self._up = (
            solids,
            poses,
            units.inside,
            units.gravity.up,
        )
        self._named = {k: each for k, each in enumerate(solids) if each.name}
        self._mouths: dict[int, list[tuple[int, Floats]]] = {}

    def access(
        self, name: str, points: Floats, is_in_it: Callable[[Floats], Flags] | None = None
    ) -> Access:
        """Of the liquid that has these points (n, 3); or, without its shape, of an inflow."""
        access = Access(flooded={} if is_in_it else None)
        if not len(points):
            return access
        points = points[~self._find_ground(access, points, may_move=bool(is_in_it))]
        vessels, in_vessels = {}, np.zeros(len(points), np.bool_)
        for index, solid in self._named.items():
            if index in access.passed or not (solid.is_present(0) and len(points)):
                continue
            inside = self._within(index, self._first_local(index, points), 0)
            if (
                solid.settings.inside == "CONTAINER"
                and name == solid.name
                and self.is_closed(index)
            ):
                # Its own Fill Level. If its wall has a thickness, the liquid is not in that.
                access.holders += [index] * bool(inside.mean() > _WHOLLY)
            elif solid.settings.inside == "CONTAINER":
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
                rest = self._within(index, self._first_local(index, points), 0, vessels[index])
                in_vessels |= inside & ~rest
        if access.flooded and in_vessels.mean() > HELD_SHARE:
            access.flooded |= vessels
        return access

    def out_of_reach(self, access: Access, points: Floats, frame: int) -> tuple[Flags, str]:
        """Which points (n, 3) it cannot reach on a frame counted from 0, and a solid to blame."""
        barred, culprit = self._is_under(access, points), ""
        if access.holders:
            held = [self._within(k, self._local(k, points), frame) for k in access.holders]
            barred |= ~np.any(held, axis=0)
        for index in self._named.keys() - access.passed - set(access.holders):
            if self._may_fill(index, points):
                flooded = None if access.flooded is None else access.flooded.get(index, frozenset())
                if (inside := self.fills(index, points, frame, flooded)).any():
                    barred, culprit = barred | inside, self._solids[index].name
        return barred, culprit

    def fills(
        self, index: int, points: Floats, frame: int, flooded: frozenset[int] | None = None
    ) -> Flags:
        """Which points are in a solid as it now stands, less some shells, or its open ones."""
        solid = self._solids[index]
        if solid.settings.inside == "SHELL":
            return np.zeros(len(points), np.bool_)
        if flooded is None and solid.deformer:
            flooded = frozenset(shell for shell, _ in solid.mouths(frame))
        elif flooded is None:
            flooded = frozenset(shell for shell, _ in self._first_mouths(index))
        return self._within(index, self._local(index, points), frame, flooded)

    def is_closed(self, index: int) -> bool:
        return self._solids[index].enclosure(0).mesh.is_closed

    def inside_hulls(self, points: Floats, bodies: Iterable[int]) -> Flags:
        """Which points (n, 3) have one of these under them and on four sides, as in a dinghy."""
        is_aboard, boxes = np.zeros(len(points), np.bool_), self._poses.placement.boxes
        for index in sorted(set(bodies) & set(self._beside(points, 0.0))):
            (low, high), bvh = (
                boxes[2 * index : 2 * index + 2],
                self._solids[index].enclosure(0).bvh,
            )
            rows = np.flatnonzero(((points > low) & (points < high)).all(axis=1))
            for way in np.vstack([-np.eye(3), np.eye(3)[:2]]) * (high - low):
                own = way @ self._poses.rotation[index]
                rows = rows[crosses(bvh, self._local(index, points[rows]), own)]
            is_aboard[rows] = True
        return is_aboard

    def held_by(self, name: str, points: Floats) -> Flags:
        """Which points (n, 3) a solid has all round them, and under them, as it now stands.

        One that stands on the tank's floor needs no bottom, where it is open at the top.
        """
        index, solid = next(each for each in self._named.items() if each[1].name == name)
        bvh, local = solid.enclosure(0).bvh, self._local(index, points)
        far = 2 * np.linalg.norm(np.ptp(solid.enclosure(0).mesh.bounds, axis=0))
        up, *level = np.linalg.svd(self._up[None])[2] @ self._poses.rotation[index] * far
        up *= np.sign(up @ (self._up @ self._poses.rotation[index]))
        is_held = crosses(bvh, local, -up)
        lowest = self._poses.placement.boxes[2 * index : 2 * index + 2] * self._up
        if lowest.min(axis=0).sum() < (self._inside * self._up).min(axis=0).sum() + HOLE_CLEARANCE:
            is_held |= ~crosses(bvh, local, up)
        for angle in (np.arange(_RAYS) + 0.1) * 2 * np.pi / _RAYS:
            way = math.cos(angle) * level[0] + math.sin(angle) * level[1]
            is_held[is_held] = crosses(bvh, local[is_held], way)
        return is_held

    def distance_to(self, points: Floats, reach: float, frame: int) -> Floats:
        """From the solids as they now stand; infinite past `reach`."""
        least = np.full(len(points), math.inf)
        for index in self._beside(points, reach):
            bvh = self._solids[index].enclosure(frame).bvh
            least = np.minimum(least, distances(bvh, self._local(index, points), reach))
        return least

    def meet_solids(self, starts: Floats, way: Floats, frame: int) -> tuple[Flags, bool]:
        """Which points a solid stops on a `way` (3,) or (n, 3), and if a free body stops any."""
        is_stopped, by_body = np.zeros(len(starts), np.bool_), False
        for index in self._beside(starts, float(np.abs(way).max())):
            bvh, own = self._solids[index].enclosure(frame).bvh, way @ self._poses.rotation[index]
            is_stopped |= (is_met := crosses(bvh, self._local(index, starts), own))
            by_body |= bool(is_met.any() and self._poses.inverse_mass[index])
        return is_stopped, by_body

    def meet_obstacles(self, starts: Floats, way: Floats, frame: int) -> Flags:
        """Which points (n, 3) meet a solid other than a body, on the same `way` (3,)."""
        is_met = np.zeros(len(starts), np.bool_)
        for index in self._beside(np.vstack([starts, starts + way]), HOLE_CLEARANCE):
            if not (solid := self._solids[index]).mass:
                own = way @ self._poses.rotation[index]
                is_met |= crosses(solid.enclosure(frame).bvh, self._local(index, starts), own)
        return is_met

    def _beside(self, points: Floats, reach: float) -> list[int]:
        if not len(points):
            return []
        boxes = self._poses.placement.boxes
        is_near = (boxes[::2] < points.max(0) + reach) & (boxes[1::2] > points.min(0) - reach)
        return [index for index in self._named if is_near[index].all()]

    def first_distance(self, points: Floats, reach: float, but: int = 0) -> Floats:
        """The distance to any solid on the first frame."""
        least = np.full(len(points), math.inf)
        for index, solid in self._named.items():
            local, (low, high) = self._first_local(index, points), solid.enclosure(0).mesh.bounds
            is_near = ((local > low - reach) & (local < high + reach)).all(axis=1).any()
            if index != but and is_near and solid.is_present(0):
                least = np.minimum(least, distances(solid.enclosure(0).bvh, local, reach))
        return least

    def first_contain(self, points: Floats, but: int = 0) -> Flags:
        """Which points are in a closed solid on the first frame, unless it holds liquid."""
        inside = np.zeros(len(points), np.bool_)
        for index, solid in self._named.items():
            local, counts = (
                self._first_local(index, points),
                solid.is_present(0) and not solid.is_hollow,
            )
            if index != but and counts and self._within(index, local, 0).any():
                inside |= self._within(index, local, 0, frozenset(s for s, _ in solid.mouths(0)))
        return inside

    def _first_mouths(self, index: int) -> list[tuple[int, Floats]]:
        """Each one's shell, and the places in it that no wall and no other solid blocks."""
        if index not in self._mouths:
            solid, (low, high), self._mouths[index] = self._solids[index], self._inside, []
            for shell, probes in solid.mouths(0):
                at = transform(solid.pose, probes)
                at = at[((at > low + HOLE_CLEARANCE) & (at < high - HOLE_CLEARANCE)).all(axis=1)]
                at = at[self.first_distance(at, HOLE_CLEARANCE, index) == math.inf]
                if len(at := at[~self.first_contain(at, index)]):
                    self._mouths[index].append((shell, at))
        return self._mouths[index]

    def _find_ground(self, access: Access, points: Floats, may_move: bool) -> Flags:
        """Give it its ground, if it has any. Returns the points that are under that.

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
        """Whether it is below each point, and whether it is above."""
        far = 2 * np.linalg.norm(np.abs([*sheet.boxes[2:4], *self._inside]).max(axis=0))
        return crosses(sheet, points, -far * self._up), crosses(sheet, points, far * self._up)

    def _may_fill(self, index: int, points: Floats) -> bool:
        """It is costly to find what a deforming solid encloses."""
        low, high = self._poses.bounds[index]
        is_near = (
            not self._solids[index].deformer or ((points > low) & (points < high)).all(axis=1).any()
        )
        return bool(self._poses.is_present[index] and is_near)

    def _within(
        self, index: int, local: Floats, frame: int, without: frozenset[int] = frozenset()
    ) -> Flags:
        interior = self._solids[index].enclosure(frame).interior(without)
        return interior.contains(local) if interior else np.zeros(len(local), np.bool_)

    def _local(self, index: int, points: Floats) -> Floats:
        return np.asarray((points - self._poses.centre[index]) @ self._poses.rotation[index])

    def _first_local(self, index: int, points: Floats) -> Floats:
        pose = self._solids[index].pose
        return np.asarray((points - pose[:3, 3]) @ pose[:3, :3])

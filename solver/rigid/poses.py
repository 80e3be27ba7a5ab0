"""Where each solid is, how fast it moves, and how readily it yields."""

import numpy as np

from ..definitions.arrays import Floats
from ..geometry.rotations import pose_of
from ..model.particles import State
from ..solids.listing import Solid
from ..solids.placement import Motion

_NOWHERE = np.full((2, 3), 1e9)  # The bounds of a solid that no particle is to meet.


class Poses:
    """Each solid has one row. Call `refresh` after changing a pose, a bound or an inertia."""

    def __init__(self, solids: list[Solid]) -> None:
        poses = np.array([each.pose for each in solids])
        self.centre, self.rotation = poses[:, :3, 3].copy(), poses[:, :3, :3].copy()
        self.velocity = np.zeros((len(solids), 6))
        self.inverse_mass = np.zeros(len(solids))
        self.inverse_inertia = np.zeros((len(solids), 3, 3))  # along its own axes
        # The liquid meets a thin body as a thicker stand-in, whose mass is in the two arrays above.
        # The body has this share of that mass, and so it takes this share of the liquid's forces.
        self.mass_share = np.array([each.mass_share for each in solids])
        self.bounds = np.array([each.mesh.bounds if each.mesh else _NOWHERE for each in solids])
        self.is_present = np.array([each.is_present(0) for each in solids])
        self.refresh()

    def put(self, solid: int, pose: Floats) -> None:
        self.centre[solid], self.rotation[solid] = pose[:3, 3], pose[:3, :3]

    def pose(self, solid: int) -> Floats:
        return pose_of(self.centre[solid], self.rotation[solid])

    def refresh(self) -> None:
        low, high = np.where(self.is_present[:, None, None], self.bounds, _NOWHERE).swapaxes(0, 1)
        middle = self.centre + np.einsum("sab,sb->sa", self.rotation, low + high) / 2
        half = np.einsum("sab,sb->sa", np.abs(self.rotation), high - low) / 2
        self.boxes = np.concatenate([middle - half, middle + half], axis=1).reshape(-1, 2, 3)
        self._rows = np.concatenate([self.rotation, self.centre[:, None]], axis=1).reshape(-1, 3)
        rotated = self.rotation @ self.inverse_inertia @ self.rotation.swapaxes(1, 2)
        self._turned_inverses = rotated.reshape(-1, 3)

    def motion(self) -> Motion:
        """Return the solids for a back end, with a copy of their velocities and no impulses yet."""
        velocity = self.velocity.copy()
        impulse = np.zeros_like(self.velocity)
        placed = self._rows, self.boxes.reshape(-1, 3)
        return Motion(*placed, velocity, impulse, self.inverse_mass, self._turned_inverses)

    def speeds(self, half_tank: Floats) -> Floats:
        """Bound the speed that rigid motion gives each solid's surface within the tank."""
        if not np.count_nonzero(self.velocity):
            return np.zeros(len(self.velocity))
        gone = ((self.boxes[:, 0] > half_tank) | (self.boxes[:, 1] < -half_tank)).any(axis=1)
        gone &= self.inverse_mass > 0  # An obstacle out there may be on its way in.
        corners = np.abs(self.boxes.clip(-half_tank, half_tank) - self.centre[:, None])
        arms = np.linalg.norm(corners.max(axis=1), axis=1)
        linear, angular = np.linalg.norm(self.velocity.reshape(-1, 2, 3), axis=2).T
        return np.where(gone, 0.0, linear + angular * arms)

    def arrays(self) -> State:
        """Return the arrays that a resume needs, without copying them."""
        names = ("centre", "rotation", "velocity", "inverse_mass", "inverse_inertia")
        return {name: getattr(self, name) for name in names}

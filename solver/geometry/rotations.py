"""Rotation matrices, rotation vectors and quaternions (w, x, y, z)."""

import numpy as np

from ..definitions.arrays import Floats

_LEVI_CIVITA = np.cross(np.eye(3)[:, None], np.eye(3))


def matrix_of(quaternion: Floats) -> Floats:
    """Turn quaternions (..., 4) into matrices (..., 3, 3)."""
    unit = quaternion / np.linalg.norm(quaternion, axis=-1, keepdims=True)
    w, axis = unit[..., :1, None], unit[..., 1:]
    turn = np.einsum("ikj,...k->...ij", _LEVI_CIVITA, axis)  # It is far quicker than `np.cross`.
    return np.eye(3) + 2 * w * turn + 2 * turn @ turn


def quaternion_of(matrix: Floats) -> Floats:
    """Return the quaternion, with w ≥ 0, that is nearest to a 3 × 3 matrix (Bar-Itzhack 2000)."""
    skew = (matrix - matrix.T)[[2, 0, 1], [1, 2, 0]]
    fit = np.empty((4, 4))
    fit[0, 0] = np.trace(matrix)
    fit[0, 1:] = fit[1:, 0] = skew
    fit[1:, 1:] = matrix + matrix.T - np.trace(matrix) * np.eye(3)
    quaternion = np.linalg.eigh(fit)[1][:, -1]
    return quaternion if quaternion[0] >= 0 else -quaternion


def axes_of(matrix: Floats) -> Floats:
    """Extract the rotation from a 4 × 4 matrix that may also scale, shear and mirror."""
    left, _, right = np.linalg.svd(np.nan_to_num(matrix[:3, :3]))
    return left @ right * np.sign(np.linalg.det(left @ right))


def rotation_vector(matrix: Floats) -> Floats:
    """Return a rotation's axis times its angle."""
    quaternion = quaternion_of(matrix)
    half = np.arctan2(np.linalg.norm(quaternion[1:]), quaternion[0])
    return 2 * quaternion[1:] / np.sinc(half / np.pi)


def rotation_matrix(turn: Floats) -> Floats:
    """Return the matrix that turns about a vector by its length."""
    half = np.linalg.norm(turn) / 2
    return matrix_of(np.append(np.cos(half), turn / 2 * np.sinc(half / np.pi)))


def pose_of(centre: Floats, rotation: Floats | None = None) -> Floats:
    """Return the 4 × 4 matrix that rotates, then moves the origin to `centre`."""
    pose = np.eye(4)
    pose[:3, 3] = centre
    if rotation is not None:
        pose[:3, :3] = rotation
    return pose


def fitted_move(start: Floats, end: Floats) -> Floats:
    """Fit a rigid move between two sets of points (n, 3), by least squares (Kabsch 1976)."""
    first, second = start.mean(axis=0), end.mean(axis=0)
    covariance = (end - second).T @ (start - first)
    # The bias keeps points on a line from being turned about it.
    left, _, right = np.linalg.svd(covariance + 1e-9 * np.abs(covariance).max() * np.eye(3))
    rotation = left * (1, 1, np.sign(np.linalg.det(left @ right))) @ right
    return pose_of(second - rotation @ first, rotation)


def move_between(first: Floats, second: Floats) -> Floats:
    """Return the move (6,) from one pose to another: a shift, and a rotation vector."""
    if (first == second).all():
        return np.zeros(6)
    turn = rotation_vector(second[:3, :3] @ first[:3, :3].T)
    return np.append(second[:3, 3] - first[:3, 3], turn)


def moved(pose: Floats, move: Floats) -> Floats:
    return pose_of(pose[:3, 3] + move[:3], rotation_matrix(move[3:]) @ pose[:3, :3])

"""3 × 3 matrices for compiled code. A matrix is a tuple of its three columns, each a `Vec`."""

from .compiler import formula, primitive
from .vectors import Vec, cross, dot, vec

Matrix = tuple[Vec, Vec, Vec]


@formula
def rolled(a: Vec) -> Vec:
    """Cycle the axes, so that a·rolled(b) is the (xy, yz, zx) of a ⊗ b."""
    return vec(a.y, a.z, a.x)


@formula
def symmetric(diagonal: Vec, off_diagonal: Vec) -> Matrix:
    """Make a symmetric matrix from its (xx, yy, zz) and its (xy, yz, zx)."""
    return (
        vec(diagonal.x, off_diagonal.x, off_diagonal.z),
        vec(off_diagonal.x, diagonal.y, off_diagonal.y),
        vec(off_diagonal.z, off_diagonal.y, diagonal.z),
    )


@formula
def outer(a: Vec, b: Vec) -> Matrix:
    return a * b.x, a * b.y, a * b.z


@formula
def transposed(m: Matrix) -> Matrix:
    a, b, c = m
    return vec(a.x, b.x, c.x), vec(a.y, b.y, c.y), vec(a.z, b.z, c.z)


@formula
def added(m: Matrix, n: Matrix) -> Matrix:
    return m[0] + n[0], m[1] + n[1], m[2] + n[2]


@formula
def scaled(m: Matrix, factor: float) -> Matrix:
    return m[0] * factor, m[1] * factor, m[2] * factor


@formula
def plus_identity(m: Matrix, factor: float) -> Matrix:
    """Return m + factor·I."""
    a, b, c = m
    return (
        vec((a + factor).x, a.y, a.z),
        vec(b.x, (b + factor).y, b.z),
        vec(c.x, c.y, (c + factor).z),
    )


@formula
def applied(m: Matrix, a: Vec) -> Vec:
    return m[0] * a.x + m[1] * a.y + m[2] * a.z


@formula
def product(m: Matrix, n: Matrix) -> Matrix:
    return applied(m, n[0]), applied(m, n[1]), applied(m, n[2])


@formula
def trace(m: Matrix) -> float:
    return m[0].x + m[1].y + m[2].z


@formula
def squared_norm(m: Matrix) -> float:
    """Return the square of the Frobenius norm."""
    return dot(m[0], m[0]) + dot(m[1], m[1]) + dot(m[2], m[2])


@primitive
def symmetric_inverse(m: Matrix) -> Matrix:
    """Invert by cofactors. In float32 they would overflow, so a shader factorises instead."""
    a, b, c = m
    return scaled((cross(b, c), cross(c, a), cross(a, b)), 1 / dot(a, cross(b, c)))

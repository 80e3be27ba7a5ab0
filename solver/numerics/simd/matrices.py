"""3 × 3 matrices for compiled code. A matrix is a tuple of its three columns, each a `Vec`."""

from .compiler import helper
from .vectors import Vec, cross, dot, vec

Matrix = tuple[Vec, Vec, Vec]


@helper
def rolled(a: Vec) -> Vec:
    """So that a·rolled(b) is the (xy, yz, zx) of a ⊗ b."""
    return vec(a.y, a.z, a.x)


@helper
def symmetric(diagonal: Vec, rest: Vec) -> Matrix:
    """From its (xx, yy, zz) and its (xy, yz, zx)."""
    return (
        vec(diagonal.x, rest.x, rest.z),
        vec(rest.x, diagonal.y, rest.y),
        vec(rest.z, rest.y, diagonal.z),
    )


@helper
def outer(a: Vec, b: Vec) -> Matrix:
    return a * b.x, a * b.y, a * b.z


@helper
def transposed(m: Matrix) -> Matrix:
    a, b, c = m
    return vec(a.x, b.x, c.x), vec(a.y, b.y, c.y), vec(a.z, b.z, c.z)


@helper
def added(m: Matrix, n: Matrix) -> Matrix:
    return m[0] + n[0], m[1] + n[1], m[2] + n[2]


@helper
def scaled(m: Matrix, factor: float) -> Matrix:
    return m[0] * factor, m[1] * factor, m[2] * factor


@helper
def plus_identity(m: Matrix, factor: float) -> Matrix:
    """m + factor·I."""
    a, b, c = m
    return (
        vec((a + factor).x, a.y, a.z),
        vec(b.x, (b + factor).y, b.z),
        vec(c.x, c.y, (c + factor).z),
    )


@helper
def applied(m: Matrix, a: Vec) -> Vec:
    return m[0] * a.x + m[1] * a.y + m[2] * a.z


@helper
def product(m: Matrix, n: Matrix) -> Matrix:
    return applied(m, n[0]), applied(m, n[1]), applied(m, n[2])


@helper
def trace(m: Matrix) -> float:
    return m[0].x + m[1].y + m[2].z


@helper
def squared_norm(m: Matrix) -> float:
    """Frobenius's."""
    return dot(m[0], m[0]) + dot(m[1], m[1]) + dot(m[2], m[2])


@helper
def symmetric_inverse(m: Matrix) -> Matrix:
    a, b, c = m
    return scaled((cross(b, c), cross(c, a), cross(a, b)), 1 / dot(a, cross(b, c)))

// 3 × 3 matrices, and the six-vectors of rigid motion.

const IDENTITY = mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 1);

// A velocity or an impulse.
struct Spatial { linear: vec3f, angular: vec3f }

fn spatial_dot(a: Spatial, b: Spatial) -> f32 {
    return dot(a.linear, b.linear) + dot(a.angular, b.angular);
}

// a + b·factor.
fn spatial_sum(a: Spatial, b: Spatial, factor: f32) -> Spatial {
    return Spatial(a.linear + b.linear * factor, a.angular + b.angular * factor);
}

fn outer(a: vec3f, b: vec3f) -> mat3x3f {
    return mat3x3f(a * b.x, a * b.y, a * b.z);
}

// From its (xx, yy, zz) and its (xy, yz, zx).
fn symmetric(diagonal: vec3f, rest: vec3f) -> mat3x3f {
    return mat3x3f(
        diagonal.x, rest.x, rest.z,
        rest.x, diagonal.y, rest.y,
        rest.z, rest.y, diagonal.z,
    );
}

fn diagonal_of(m: mat3x3f) -> vec3f {
    return vec3f(m[0].x, m[1].y, m[2].z);
}

fn off_diagonal_of(m: mat3x3f) -> vec3f {
    return vec3f(m[0].y, m[1].z, m[2].x);
}

fn trace(m: mat3x3f) -> f32 {
    return m[0].x + m[1].y + m[2].z;
}

// Frobenius's.
fn squared_norm(m: mat3x3f) -> f32 {
    return dot(m[0], m[0]) + dot(m[1], m[1]) + dot(m[2], m[2]);
}

// It is scaled first, since the determinant of a ship's inertia overflows.
fn symmetric_inverse(matrix: mat3x3f) -> mat3x3f {
    let scale = 1 / trace(matrix);
    let m = matrix * scale;
    let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return cofactors * (scale / dot(m[0], cofactors[0]));
}

fn squared(a: vec3f) -> f32 {
    return dot(a, a);
}

fn largest(a: vec3f) -> f32 {
    return max(max(a.x, a.y), a.z);
}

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

// By m = L D Lᵀ. In float32, cofactors would lose a slender body's inertia, and overflow a ship's.
fn symmetric_inverse(m: mat3x3f) -> mat3x3f {
    let first = m[0] / m[0].x;
    let rest = m[1].yz - first.yz * m[0].y;
    let second = rest.y / rest.x;
    let last_pivot = m[2].z - first.z * m[0].z - second * rest.y;
    // The rows of L⁻¹.
    let a = vec3f(1, 0, 0);
    let b = vec3f(-first.y, 1, 0);
    let c = vec3f(first.y * second - first.z, -second, 1);
    return outer(a, a / m[0].x) + outer(b, b / rest.x) + outer(c, c / last_pivot);
}

fn squared(a: vec3f) -> f32 {
    return dot(a, a);
}

fn largest(a: vec3f) -> f32 {
    return max(max(a.x, a.y), a.z);
}

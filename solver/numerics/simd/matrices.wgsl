// What shaders need of 3 × 3 matrices, besides the formulas of numerics/simd/matrices.py.

const IDENTITY = mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 1);

fn diagonal_of(m: mat3x3f) -> vec3f {
    return vec3f(m[0].x, m[1].y, m[2].z);
}

fn off_diagonal_of(m: mat3x3f) -> vec3f {
    return vec3f(m[0].y, m[1].z, m[2].x);
}

// This factorises m = L D Lᵀ. In float32, cofactors would lose a slender body's inertia, and
// overflow a ship's.
fn symmetric_inverse(m: mat3x3f) -> mat3x3f {
    let first = m[0] / m[0].x;
    let reduced = m[1].yz - first.yz * m[0].y;
    let second = reduced.y / reduced.x;
    let last_pivot = m[2].z - first.z * m[0].z - second * reduced.y;
    // The rows of L⁻¹.
    let a = vec3f(1, 0, 0);
    let b = vec3f(-first.y, 1, 0);
    let c = vec3f(first.y * second - first.z, -second, 1);
    return outer(a, a / m[0].x) + outer(b, b / reduced.x) + outer(c, c / last_pivot);
}

fn largest(a: vec3f) -> f32 {
    return max(max(a.x, a.y), a.z);
}

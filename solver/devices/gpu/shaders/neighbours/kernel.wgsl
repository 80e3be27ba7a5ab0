// The SPH smoothing kernels W, with lengths in spacings and a support of h = 2.
// A kernel gradient is given by its slope g, for which ∇W(x) = g·x.

const PI = 3.14159265358979;

// The cubic spline W(r) = ((2 − r)₊³ − 4 (1 − r)₊³) / 4π (Monaghan 1992), and its slope.
fn cubic_spline(squared_distance: f32) -> vec2f {
    let inverse = inverseSqrt(max(squared_distance, 1e-6));
    let r = max(squared_distance, 1e-6) * inverse;
    let far = max(2 - r, 0);
    let near = max(1 - r, 0);
    let far2 = far * far;
    let near2 = 4 * near * near;
    return vec2f((far2 * far - near2 * near) * (0.25 / PI), (near2 - far2) * (0.75 / PI) * inverse);
}

fn spline_slope(x_ij: vec3f) -> f32 {
    return cubic_spline(squared(x_ij)).y;
}

// The spline over a plane at a distance s, ∫ 2πr W(r) dr from s on, and its derivative.
fn plane_integral(s: f32) -> vec2f {
    let far = max(2 - s, 0);
    let near = max(1 - s, 0);
    let far3 = far * far * far;
    let near3 = near * near * near;
    let value = far3 * far * (0.25 - 0.1 * far) - near3 * near * (0.5 - 0.4 * near);
    return vec2f(value, -0.5 * s * (far3 - 4 * near3));
}

// W ∝ (h² − r²)³, PBF's kernel for the density (Macklin & Müller 2013).
fn poly6(squared_distance: f32) -> f32 {
    let reach = max(SUPPORT * SUPPORT - squared_distance, 0);
    return reach * reach * reach * (1 / POLY6_SUM);
}

// The slope g ∝ −(h − r)²/r of PBF's kernel for gradients.
fn spiky(squared_distance: f32) -> f32 {
    let r = max(sqrt(squared_distance), 1e-3);
    let reach = max(SUPPORT - r, 0);
    return reach * reach * (-1 / SPIKY_SUM) / r;
}

// A pair's part of ∇²u = 10 Σ_j (u_ij·x_ij)/|x_ij|² ∇W_ij (Monaghan 2005).
fn laplacian_term(x_ij: vec3f, u_ij: vec3f) -> vec3f {
    let divisor = squared(x_ij) + LAPLACIAN_REGULARISER;
    return x_ij * (LAPLACIAN_FACTOR * dot(u_ij, x_ij) * spline_slope(x_ij) / divisor);
}

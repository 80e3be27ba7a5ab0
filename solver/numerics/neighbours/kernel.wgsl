// The primitives of numerics/neighbours/kernel.py, where the SPH kernels are.

const PI = 3.14159265358979;

fn distance_from(squared_distance: f32) -> f32 {
    return over_distance(max(squared_distance, 1e-6), squared_distance);
}

fn over_distance(value: f32, squared_distance: f32) -> f32 {
    return value * inverseSqrt(max(squared_distance, 1e-6));
}

// The slope g of the cubic spline, for which ∇W(x) = g·x.
fn spline_slope(x_ij: vec3f) -> f32 {
    return cubic_spline(squared(x_ij)).y;
}

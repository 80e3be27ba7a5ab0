// The particles, in solver units. `Attributes` has all the other arrays of `Particles`.

// The fourth lane is 1 once a particle is removed, and the next sort drops it. It is −1 for an open
// sea's ghost, which meets no solid and has no constraint.
var<storage> position: array<vec4f>;
// The fourth lane is 1/m − 1, which `weigh` sets in each step if the liquids differ.
var<storage> velocity: array<vec4f>;
var<storage> attributes: array<Attributes>;

fn is_removed(i: u32) -> bool {
    return position[i].w > 0;
}

fn remove(i: u32) {
    if !is_removed(i) {
        position[i].w = 1;
        atomicAdd(&status.removed, 1u);
    }
}

fn is_ghost(i: u32) -> bool {
    return position[i].w < 0;
}

fn set_velocity(i: u32, v: vec3f) {
    velocity[i] = vec4f(v, velocity[i].w);
}

fn inverse_mass_of(i: u32) -> f32 {
    return 1 + velocity[i].w;
}

// A ghost's inverse mass is 0, and its mass is taken as 1.
fn mass_of(i: u32) -> f32 {
    return 1 / select(inverse_mass_of(i), 1, inverse_mass_of(i) == 0);
}

fn raise_extreme(k: u32, value: f32) {
    if ordered(value) > atomicLoad(&status.extremes[k]) {
        atomicMax(&status.extremes[k], ordered(value));
    }
}

// Finds the bounds, the top speed and the step rate of every `stride`th particle from `first`.
fn find_extremes(first: u32, stride: u32, count: u32) {
    var low = vec3f(TOO_FAST);
    var high = -low;
    var speed = 0.0;
    var rate = 0.0;
    for (var i = first; i < count; i += stride) {
        let x_i = position[i].xyz;
        if !(is_finite(x_i) && is_finite(velocity[i].xyz)) {
            speed = TOO_FAST;
        } else if !is_removed(i) {
            let own = length(velocity[i].xyz);
            speed = max(speed, own);
            rate = max(rate, step_rate_of(own, attributes[i].density));
            low = min(low, x_i);
            high = max(high, x_i);
        }
    }
    for (var axis = 0u; axis < 3; axis++) {
        raise_extreme(axis, -low[axis]);
        raise_extreme(3 + axis, high[axis]);
    }
    raise_extreme(6, speed);
    raise_extreme(7, rate);
}

fn scale_velocity(i: u32, factor: f32) {
    velocity[i] *= factor;
}

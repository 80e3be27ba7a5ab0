// The wave absorber: a sponge layer at the tank's far end.

var<storage> absorber_ramps: array<vec2f>;  // for each lane, s as a·x + b

// dv/dt = −σ·s²·v, implicitly. s rises from 0 to 1 across a zone, so little is reflected.
fn absorb_waves(i: u32, axis: u32, lanes: u32, damping: f32, half_width: f32) {
    let across = (position[i][1 - axis] / half_width + 1) / 2;
    let ramp = absorber_ramps[min(u32(max(across, 0) * f32(lanes)), lanes - 1)];
    let share = max(ramp.x * position[i][axis] + ramp.y, 0);
    velocity[i] /= 1 + damping * share * share;
}

// The wave absorber: a sponge layer at the tank's far end.

// dv/dt = −σ·s²·v, implicitly. s rises from 0 to 1 across the zone, so little is reflected.
fn absorb_waves(i: u32, axis: u32, damping: f32, line: vec2f) {
    let share = max(line.x * position[i][axis] + line.y, 0);
    velocity[i] /= 1 + damping * share * share;
}

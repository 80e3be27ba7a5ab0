// What inflows do to the particles that are there.

var<storage> mask: array<u32>;  // an inflow's opening: a square of `side`² bits

// The inflow pours along its Z, from its mask's low corner.
fn is_in_nozzle(at: vec3f, back: f32, size: vec2f, side: u32) -> bool {
    if at.z <= back || at.z >= NOZZLE_FRONT || any(at.xy < vec2f()) || any(at.xy >= size) {
        return false;
    }
    let pixel = min(vec2u(at.xy / size * f32(side)), vec2u(side - 1));
    let bit = pixel.x * side + pixel.y;
    return ((mask[bit / 32] >> (bit % 32)) & 1) != 0;
}

// Ahead of the opening, v is the inflow's own. Behind it, no liquid moves forwards.
fn steer(i: u32, frame: Pose, own: Spatial, size: vec2f, side: u32, speed: f32) {
    let x_i = position[i].xyz;
    let at = to_local(frame, x_i);
    if is_in_nozzle(at, NOZZLE_END, size, side) {
        let along = to_tank_axes(frame, vec3f(0, 0, 1));
        let with_inflow = own.linear + cross(own.angular, x_i - frame.origin);
        let v_i = velocity[i].xyz;
        let behind = v_i - along * max(dot(v_i - with_inflow, along), 0);
        set_velocity(i, select(behind, with_inflow + along * speed, at.z > NOZZLE_BACK));
    }
}

// Σ_j speed·|n·∇W_ij|, over the pairs of which one is held ahead and the other is behind.
fn add_emission(i: u32, frame: Pose, size: vec2f, side: u32, speed: f32) {
    let at = to_local(frame, position[i].xyz);
    let is_held = is_in_nozzle(at, NOZZLE_BACK, size, side);
    if is_held || abs(at.z - NOZZLE_BACK + SUPPORT / 2) <= SUPPORT / 2 {
        let row = row_of(i);
        for (var k = 0u; k < row.count; k++) {
            let other = to_local(frame, position[neighbour(row, k)].xyz);
            let is_ahead = is_in_nozzle(other, NOZZLE_BACK, size, side);
            if select(is_ahead, other.z <= NOZZLE_BACK, is_held) {
                terms[i].source_term -= speed * abs(at.z - other.z) * spline_slope(at - other);
            }
        }
    }
}

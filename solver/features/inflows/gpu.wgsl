// What inflows do to the particles that are at their openings.

struct Nozzle { pose: Pose, velocity: Spatial, size: vec2f, side: i32, speed: f32 }

var<storage> mask: array<u32>;  // a nozzle's opening: a square of `side`² bits

fn is_in_nozzle(nozzle: Nozzle, at: vec3f, back: f32) -> bool {
    let pixel = nozzle_pixel(at, back, nozzle.size.x, nozzle.size.y, nozzle.side);
    return pixel >= 0 && ((mask[u32(pixel) / 32] >> (u32(pixel) % 32)) & 1) != 0;
}

fn steer(i: u32, nozzle: Nozzle) {
    let at = to_local(nozzle.pose, position[i].xyz);
    if is_in_nozzle(nozzle, at, NOZZLE_END) {
        let own = point_velocity(nozzle.velocity, position[i].xyz - nozzle.pose.origin);
        set_velocity(i, steered_velocity(velocity[i].xyz, at.z, nozzle.pose, own, nozzle.speed));
    }
}

// It sums over the pairs of which one is held ahead of the opening, and the other is behind it.
fn add_emission(i: u32, nozzle: Nozzle) {
    let at = to_local(nozzle.pose, position[i].xyz);
    let is_held = is_in_nozzle(nozzle, at, NOZZLE_BACK);
    if is_held || abs(at.z - NOZZLE_BACK + SUPPORT / 2) <= SUPPORT / 2 {
        let row = row_of(i);
        for (var k = 0u; k < row.count; k++) {
            let other = to_local(nozzle.pose, position[neighbour(row, k)].xyz);
            if select(is_in_nozzle(nozzle, other, NOZZLE_BACK), other.z <= NOZZLE_BACK, is_held) {
                terms[i].source_term -= emission_rate(at - other, nozzle.speed);
            }
        }
    }
}

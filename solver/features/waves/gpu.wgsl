// The wave absorber: a sponge layer at the tank's far end.

var<storage> absorber_ramps: array<vec2f>;  // for each lane, s as a·x + b

fn absorb_waves(i: u32, axis: u32, half_width: f32, lanes: i32, damping: f32) {
    let ramp = absorber_ramps[absorber_lane(position[i][1 - axis], half_width, lanes)];
    set_velocity(i, absorbed_velocity(velocity[i].xyz, position[i][axis], ramp, damping));
}

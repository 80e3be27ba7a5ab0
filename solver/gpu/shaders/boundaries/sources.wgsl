// What inflows, outflows and the tank's open sides do to the particles that are there.

var<storage> mask: array<u32>;  // an inflow's opening: a square of `side`² bits

// Ahead of the opening, v is the inflow's own. Behind it, liquid is driven out backwards.
// The inflow pours along its Z, from its mask's low corner.
fn steer(i: u32, frame: Frame, own: Spatial, size: vec2f, side: u32, speed: f32, dt: f32) {
    let x_i = position[i].xyz;
    let at = to_local(frame, x_i);
    if at.z <= NOZZLE_END || at.z >= NOZZLE_FRONT || any(at.xy < vec2f()) || any(at.xy >= size) {
        return;
    }
    let pixel = min(vec2u(at.xy / size * f32(side)), vec2u(side - 1));
    let bit = pixel.x * side + pixel.y;
    if ((mask[bit / 32] >> (bit % 32)) & 1) != 0 {
        let along = to_tank_axes(frame, vec3f(0, 0, 1));
        let with_inflow = own.linear + cross(own.angular, x_i - frame.origin);
        let v_i = velocity[i].xyz;
        let excess = dot(v_i - with_inflow, along) + min((at.z - NOZZLE_END) / dt, speed);
        let behind = v_i - along * max(excess, 0);
        set_velocity(i, select(behind, with_inflow + along * speed, at.z > NOZZLE_BACK));
    }
}

fn remove(i: u32) {
    if !is_removed(i) {
        position[i].w = 1;
        atomicAdd(&status.removed, 1u);
    }
}

fn remove_outside(i: u32, inside: Box) {
    if !overlaps(inside, position[i].xyz, position[i].xyz) {
        remove(i);
    }
}

// Those within reach of an outflow's surface, and those that have passed through it in the step.
fn remove_touching(i: u32, tree: Tree, frame: Frame, dt: f32) {
    let end = to_local(frame, position[i].xyz);
    let start = to_local(frame, position[i].xyz - velocity[i].xyz * dt);
    if nearest(tree, end, OUTFLOW_REACH).face != NONE || first_hit(tree, start, end).share <= 1 {
        remove(i);
    }
}

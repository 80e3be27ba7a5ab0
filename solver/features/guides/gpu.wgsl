// Guides, which draw the liquid's velocity to their own.

// The flow and the pull are weighted already.
struct GuideNode { flow: vec3f, weight: f32, pull: vec3f }
struct GuideGrid { corner: vec3f, pitch: f32, counts: vec3u }

var<storage> guide_nodes: array<GuideNode>;

// dv/dt = w·(σ·(u − v) + lift), implicitly. u is the guide's own velocity, and the nodes' flow and
// pull. `rates` has the speeds of those two, and σ.
fn apply_guide(
    i: u32, grid: GuideGrid, frame: Pose, motion: Spatial, lift: vec3f, rates: vec3f, dt: f32,
) {
    let at = (to_local(frame, position[i].xyz) - grid.corner) / grid.pitch;
    if is_ghost(i) || any(at < vec3f()) || any(at >= vec3f(grid.counts - 1)) {
        return;
    }
    var local = vec3f();
    var weight = 0.0;
    for (var corner = 0u; corner < 8; corner++) {
        let cell = vec3u(at) + vec3u(corner >> 2, (corner >> 1) & 1, corner & 1);
        let shares = 1 - abs(at - vec3f(cell));
        let share = shares.x * shares.y * shares.z;
        let node = guide_nodes[(cell.x * grid.counts.y + cell.y) * grid.counts.z + cell.z];
        local += (node.flow * rates.x + node.pull * rates.y) * share;
        weight += node.weight * share;
    }
    let own = motion.linear + cross(motion.angular, position[i].xyz - frame.origin);
    let kick = (to_tank_axes(frame, local) + own * weight) * rates.z + lift * weight;
    set_velocity(i, (velocity[i].xyz + kick * dt) / (1 + rates.z * weight * dt));
}

// The open sea's ghosts, which nothing moves, and its relaxation zone.

struct OpenSea { grid: Grid, water: Box, kept: Box, zone: vec2f, damping: f32 }
struct WaveMotion { displacement: vec3f, velocity: vec3f }

var<storage> wave_motion: array<WaveMotion>;
var<storage> wave_force: array<vec4f>;

fn mark_ghost(i: u32, ghost: u32) {
    if attributes[i].source == ghost && !is_removed(i) {
        position[i].w = -1;
    }
}

// Take back what gravity has just added to its velocity.
fn hold_ghost(i: u32, fall: vec3f) {
    if is_ghost(i) {
        set_velocity(i, velocity[i].xyz - fall);
    }
}

// Draw the zone to the waves' motion. Remove the ghosts, and liquid that has left the patch.
fn relax_in_sea(i: u32, sea: OpenSea, dt: f32, ghost: u32) {
    var rest = position[i].xyz;
    var flow = vec3f();
    for (var turn = 0; turn < SEA_INVERSIONS; turn++) {
        let cell = grid_cell(sea.grid, rest, 1);
        var sum = WaveMotion();  // Naga would zero a bare `var` only before the loop.
        for (var k = 0; k < 8; k++) {
            let corner = cell_corner(sea.grid, cell, k);
            sum.displacement += wave_motion[corner.node].displacement * corner.weight;
            sum.velocity += wave_motion[corner.node].velocity * corner.weight;
        }
        rest = position[i].xyz - sum.displacement;
        flow = sum.velocity;
    }
    if attributes[i].source == ghost || has_strayed(rest, sea.kept.low, sea.kept.high) {
        remove(i);
    } else if rest.z < sea.water.high.z + SEA_LEVEL_LAYER {
        let cell = grid_cell(sea.grid, rest, 1);
        var force = vec3f();
        for (var k = 0; k < 8; k++) {
            let corner = cell_corner(sea.grid, cell, k);
            force += wave_force[corner.node].xyz * corner.weight;
        }
        let share = zone_share(rest, sea.water.low, sea.water.high, sea.zone);
        set_velocity(i, relaxed_velocity(velocity[i].xyz, flow, force * dt, sea.damping, share));
    }
}

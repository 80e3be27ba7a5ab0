// The open sea's ghosts, which nothing moves, and its relaxation zone.

// The waves' displacement and velocity at a node of a grid of rest positions.
struct WaveMotion { displacement: vec3f, velocity: vec3f }
struct WaveGrid { corner: vec3f, pitch: f32, counts: vec3u }
struct WaveSample { displacement: vec3f, velocity: vec3f, force: vec3f }

var<storage> wave_motion: array<WaveMotion>;
var<storage> wave_force: array<vec4f>;

fn mark_ghost(i: u32, ghost: u32) {
    if attributes[i].source == ghost && !is_removed(i) {
        position[i].w = -1;
    }
}

// Take back its fall.
fn hold_ghost(i: u32, fall: vec3f) {
    if is_ghost(i) {
        set_velocity(i, velocity[i].xyz - fall);
    }
}

// Trilinear.
fn waves_at(grid: WaveGrid, rest: vec3f) -> WaveSample {
    let at = clamp((rest - grid.corner) / grid.pitch, vec3f(1), vec3f(grid.counts - 2));
    let first = min(vec3u(at), grid.counts - 3);
    var sum: WaveSample;
    for (var corner = 0u; corner < 8; corner++) {
        let cell = first + vec3u(corner >> 2, (corner >> 1) & 1, corner & 1);
        let shares = 1 - abs(at - vec3f(cell));
        let weight = shares.x * shares.y * shares.z;
        let node = (cell.x * grid.counts.y + cell.y) * grid.counts.z + cell.z;
        sum.displacement += wave_motion[node].displacement * weight;
        sum.velocity += wave_motion[node].velocity * weight;
        sum.force += wave_force[node].xyz * weight;
    }
    return sum;
}

// dv/dt = f − σ·s²·(v − u), implicitly. The waves' velocity u and force f are taken at the rest
// position, and s rises from 0 to 1 across the zone. Ghosts, and what is not `kept`, are removed.
fn relax_in_sea(
    i: u32, grid: WaveGrid, water: Box, kept: Box, zone: vec2f, damping: f32, dt: f32, ghost: u32,
) {
    var rest = position[i].xyz;
    var waves: WaveSample;
    for (var turn = 0; turn < SEA_INVERSIONS; turn++) {
        waves = waves_at(grid, rest);
        rest = position[i].xyz - waves.displacement;
    }
    if attributes[i].source == ghost || any(rest < kept.low) || any(rest.xy > kept.high.xy) {
        remove(i);
    } else if rest.z < water.high.z + SEA_LEVEL_LAYER {
        let into = 1 - min(rest - water.low, water.high - rest).xy / zone;
        let share = max(max(into.x, into.y), 0);
        let slip = velocity[i].xyz + waves.force * dt - waves.velocity;
        set_velocity(i, waves.velocity + slip / (1 + damping * share * share));
    }
}

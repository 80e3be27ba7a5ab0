// DFSPH's two projections, of velocities and of positions, whose equations are in projection.py.
// One sweep serves both.

struct Projected { velocity: vec3f, displacement: vec3f }

var<storage> projected: array<Projected>;

fn find_source_term(i: u32, feedback: f32) {
    let by_solids = boundary_density_rate(i, position[i].xyz);
    terms[i].source_term = source_term_of(terms[i].density_error, feedback, by_solids);
    projected[i].velocity = velocity[i].xyz;
}

// Returns both errors in tolerances. One over that of the velocities is `weight`.
// The density solve moves no body, so its error counts only where none is touched.
fn relax_projected(i: u32, inverse_dt: f32, weight: f32) -> vec4f {
    if status.pressure.stage != RUNNING || is_ghost(i) {
        return vec4f();
    }
    let row = row_of(i);
    let x_i = position[i].xyz;
    let own = projected[i];
    let correction = correction_of(impulses[i]);
    let wall = surroundings[i].gradient;
    var excess = terms[i].source_term + dot(own.velocity, wall);
    var density_excess = terms[i].density_error + dot(own.displacement, wall);
    for (var k = 0u; k < row.count; k++) {
        let j = neighbour(row, k);
        let x_ij = x_i - position[j].xyz;
        let gradient = x_ij * spline_slope(x_ij);
        excess += dot(own.velocity - projected[j].velocity, correction * gradient);
        density_excess += dot(own.displacement - projected[j].displacement, gradient);
    }
    let errors = relax_impulse(i, excess, inverse_dt) * weight;
    let density_error = relax_density_impulse(i, density_excess) * f32(surroundings[i].bodies == 0);
    return counted(errors, density_error / DENSITY_TOLERANCE);
}

fn relax_density_impulse(i: u32, excess: f32) -> f32 {
    let gain = JACOBI_DENSITY_SHARE * status.pressure.step_length / terms[i].density_inverse_alpha;
    let before = impulses[i].density_ahead;
    let q = clamp(before + excess * gain, 0, MAX_DENSITY_IMPULSE);
    let momentum = JACOBI_DENSITY_MOMENTUM * status.pressure.momentum;
    let ahead = q + momentum * (q - terms[i].density_reached);
    impulses[i].density_ahead = clamp(ahead, 0, MAX_DENSITY_IMPULSE);
    terms[i].density_reached = q;
    return abs(q - before) / gain;
}

// Finds what the impulses give, in both solves. `velocity` has had the warm start.
fn push_projected(i: u32) {
    let stage = status.pressure.stage;
    if stage == FINISHED {
        return;
    }
    let row = row_of(i);
    let x_i = position[i].xyz;
    let own = impulses[i];
    var gradients = vec3f();
    var change = vec3f();
    var displacement = vec3f();
    for (var k = 0u; k < row.count; k++) {
        let j = neighbour(row, k);
        let other = impulses[j];
        let x_ij = x_i - position[j].xyz;
        let gradient = x_ij * spline_slope(x_ij);
        gradients += gradient;
        change -= correction_of(other) * (gradient * pushed_impulse(other, stage));
        displacement -= gradient * other.density_ahead;
    }
    let wall = surroundings[i].gradient;
    change -= (correction_of(own) * gradients + wall) * pushed_impulse(own, stage);
    displacement -= (gradients + wall) * own.density_ahead;
    projected[i] = Projected(velocity[i].xyz + change * inverse_mass_of(i), displacement);
}

fn read_projected(i: u32, dt: f32) {
    set_velocity(i, projected[i].velocity);
    attributes[i].pressure = (terms[i].warm + impulses[i].reached) / dt;
    attributes[i].density_impulse = impulses[i].density_ahead;
    attributes[i].density = surroundings[i].density;
}

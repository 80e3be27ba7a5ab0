// Implicit viscosity, whose system is set out in cpu.py. The solution is `velocity` itself.

struct Krylov { direction: vec3f, diagonal: f32, product: vec3f, share: f32, residual: vec3f }

var<storage> krylov: array<Krylov>;

// Add Δv_i = −Σ_j (q_i + q_j) ∇W_ij − q_i ∇λ_i, for q = factor·p.
fn add_pressure(i: u32, factor: f32) {
    let row = row_of(i);
    let x_i = position[i].xyz;
    let p_i = attributes[i].pressure;
    var gradient = surroundings[i].gradient * p_i;
    for (var k = 0u; k < row.count; k++) {
        let j = neighbour(row, k);
        let x_ij = x_i - position[j].xyz;
        gradient += x_ij * ((p_i + attributes[j].pressure) * spline_slope(x_ij));
    }
    set_velocity(i, velocity[i].xyz - gradient * factor);
}

fn recall_viscosity(i: u32, is_mixed: u32) {
    krylov[i].share = fluid_of(i, is_mixed).viscosity;
}

// Find the first residual, from v = v*, and return its square.
// Free bodies are left to wall friction.
fn start_viscosity(i: u32, diffusion: f32) -> vec4f {
    let row = row_of(i);
    let x_i = position[i].xyz;
    let v_i = velocity[i].xyz;
    let share = krylov[i].share;
    var residual = vec3f();
    for (var k = 0u; k < row.count; k++) {
        let j = neighbour(row, k);
        let x_ij = x_i - position[j].xyz;
        let term = laplacian_term(x_ij, v_i - velocity[j].xyz, spline_slope(x_ij));
        residual += term * pair_viscosity(share, krylov[j].share);
    }
    residual *= SHEAR_GAIN * diffusion;
    var diagonal = mass_of(i);
    for (var c = surroundings[i].first; c != NONE; c = contacts[c].next) {
        if !is_free(contacts[c].solid) {
            let shear = wall_shear(diffusion * share, contacts[c].gradient);
            diagonal += shear;
            residual += (boundary_velocity(c, x_i) - v_i) * shear;
        }
    }
    krylov[i].direction = residual;
    krylov[i].diagonal = diagonal;
    krylov[i].residual = residual;
    return vec4f(squared(residual), 0, 0, 0);
}

// Multiply the search direction by the matrix, and return its inner product with the result.
fn multiply_direction(i: u32, diffusion: f32) -> vec4f {
    if status.viscosity.stage != RUNNING {
        return vec4f();
    }
    let row = row_of(i);
    let x_i = position[i].xyz;
    let u_i = krylov[i].direction;
    var laplacian = vec3f();
    for (var k = 0u; k < row.count; k++) {
        let j = neighbour(row, k);
        let x_ij = x_i - position[j].xyz;
        let term = laplacian_term(x_ij, u_i - krylov[j].direction, spline_slope(x_ij));
        laplacian += term * pair_viscosity(krylov[i].share, krylov[j].share);
    }
    let product = u_i * krylov[i].diagonal - laplacian * (SHEAR_GAIN * diffusion);
    krylov[i].product = product;
    return vec4f(dot(u_i, product), 0, 0, 0);
}

fn find_step_length(group: u32, lane: u32, partials: u32) {
    let curvature = sum_of_partials(lane, partials).x;
    if lane == 0 && status.viscosity.stage == RUNNING {
        status.viscosity.step_length = status.viscosity.error / curvature;
    }
}

// Step along the search direction. Returns the squared residual.
fn descend(i: u32) -> vec4f {
    if status.viscosity.stage != RUNNING {
        return vec4f();
    }
    let step_length = status.viscosity.step_length;
    let residual = krylov[i].residual - krylov[i].product * step_length;
    set_velocity(i, velocity[i].xyz + krylov[i].direction * step_length);
    krylov[i].residual = residual;
    return vec4f(squared(residual), 0, 0, 0);
}

fn judge_residual(group: u32, lane: u32, partials: u32) {
    let error = sum_of_partials(lane, partials).x;
    if lane != 0 || status.viscosity.stage != RUNNING {
        return;
    }
    var solve = status.viscosity;
    if solve.count == 0 {
        solve.reference = VISCOSITY_TOLERANCE * VISCOSITY_TOLERANCE * error;
    } else {
        solve.momentum = error / solve.error;
    }
    solve.error = error;
    if !(error > solve.reference) || solve.count == VISCOSITY_MAX_ITERATIONS {
        solve.stage = FINISHED;
    }
    solve.count++;
    status.viscosity = solve;
}

fn turn_direction(i: u32) {
    if status.viscosity.stage == RUNNING {
        krylov[i].direction = krylov[i].residual + krylov[i].direction * status.viscosity.momentum;
    }
}

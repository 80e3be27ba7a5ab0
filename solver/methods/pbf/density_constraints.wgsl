// Position based fluids (Macklin & Müller 2013), warm started. The impulse q is −Λ.

var<storage> predicted: array<vec4f>;  // the positions that the constraints move
var<storage> relaxed: array<vec4f>;  // a copy of them. As a struct, it is slower to load.
var<storage> probes: array<vec4f>;  // where the solids are evaluated

// The y that a relaxed position has had.
fn already_pushed(i: u32) -> f32 {
    return relaxed[i].w;
}

// The source term becomes the density to aim at. `share` and `most` are from `decompression`.
fn find_target_density(i: u32, dt: f32, share: f32, most: f32) {
    let own = surroundings[i];
    let summed = terms[i].source_term + poly6(0) + PBF_BOUNDARY_SCALE * own.boundary_density;
    // Poly6 undercounts a clump.
    let excess = max(max(summed / PBF_REST_DENSITY, own.density) - 1, 0);
    let aim = 1 + excess - min(share * excess, most);
    let warm = PBF_WARM_START * attributes[i].pressure * dt * dt;
    terms[i] = Terms(warm, 0, 1, 0, PBF_REST_DENSITY * aim, 0, 0, 0);
}

// Finds x + v·dt without the solids' warm start, and the probe.
fn predict_position(i: u32, dt: f32) {
    let own = surroundings[i];
    let x_i = position[i].xyz;
    var v_i = velocity[i].xyz;
    predicted[i] = vec4f(x_i + v_i * dt + own.gradient * terms[i].warm, 0);
    if own.count > 0 {
        v_i -= boundary_velocity(own.first, x_i);
    }
    probes[i] = vec4f(probe_of(x_i, v_i, dt), 0);
}

// Applies the solids' warm start, and finds their density λ at the probe once they have moved.
fn warm_start_solids(i: u32, dt: f32) {
    surroundings[i].boundary_density += boundary_density_rate(i, probes[i].xyz) * dt;
    predicted[i] -= vec4f(surroundings[i].gradient * terms[i].warm, 0);
    impulses[i] = Impulses();
}

// C_i = ρ_i − its aim, and 1/α = Σ_k |∇_k C_i|² + ξ. Returns the error.
fn relax_constraint(i: u32) -> vec4f {
    let row = row_of(i);
    let x_i = predicted[i].xyz;
    let inward = surroundings[i].gradient;
    var weights = 0.0;
    var gradients = inward;
    var norms = PBF_CONSTRAINT_FORCE_MIXING;
    for (var k = 0u; k < row.count; k++) {
        let x_ij = x_i - predicted[neighbour(row, k)].xyz;
        let gradient = x_ij * spiky(squared(x_ij));
        weights += poly6(squared(x_ij));
        gradients += gradient;
        norms += squared(gradient);
    }
    terms[i].inverse_alpha = squared(gradients) + norms;
    let at_probe = surroundings[i].boundary_density;
    let density = poly6_density(weights, at_probe, inward, x_i - probes[i].xyz);
    relaxed[i] = vec4f(x_i, impulses[i].ahead);
    return counted(relax_impulse(i, density - terms[i].source_term, 0), 0);
}

// Δx_i = −Σ_j (Δq_i + Δq_j) ∇W_ij − Δq_i ∇λ_i.
fn push_positions(i: u32) {
    let stage = status.pressure.stage;
    let row = row_of(i);
    let x_i = relaxed[i].xyz;
    let own = pushed_impulse(impulses[i], stage) - already_pushed(i);
    var change = surroundings[i].gradient * own;
    for (var k = 0u; k < row.count; k++) {
        let j = neighbour(row, k);
        let x_ij = x_i - relaxed[j].xyz;
        let other = pushed_impulse(impulses[j], stage) - already_pushed(j);
        change += x_ij * ((own + other) * spiky(squared(x_ij)));
    }
    predicted[i] = vec4f(x_i - change, 0);
}

// Takes the velocity v = Δx/dt, and the pressure, from the solution.
fn read_positions(i: u32, dt: f32) {
    set_velocity(i, (predicted[i].xyz - position[i].xyz) / dt);
    attributes[i].pressure = (terms[i].warm + impulses[i].reached) / (dt * dt);
}

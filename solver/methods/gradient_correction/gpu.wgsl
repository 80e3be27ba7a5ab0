// The explicit gradient correction. formulas.py says what it is for.

var<storage> shear_stresses: array<ShearStress>;

// If a body's contacts cancel, widen the box that holds the flow round all immersed bodies.
fn note_immersed(solid: u32, lane: u32) {
    var sum = vec4f();
    for (var k = bodies[solid].first + lane; k < bodies[solid].end; k += GROUP) {
        sum += vec4f(couplings[k].jacobian.linear, length(couplings[k].jacobian.linear));
    }
    sum = group_sum(lane, sum);
    if lane < 3 && length(sum.xyz) < IMMERSED_SHARE * sum.w {
        let margin = max(largest(solids[solid].box.high - solids[solid].box.low), IMMERSED_MARGIN);
        atomicMax(&status.immersed[lane], ordered(margin - solids[solid].box.low[lane]));
        atomicMax(&status.immersed[3 + lane], ordered(margin + solids[solid].box.high[lane]));
    }
}

fn is_round_immersed(x: vec3f) -> bool {
    var is_inside = true;
    for (var axis = 0u; axis < 3; axis++) {
        is_inside &= ordered(-x[axis]) <= atomicLoad(&status.immersed[axis]);
        is_inside &= ordered(x[axis]) <= atomicLoad(&status.immersed[3 + axis]);
    }
    return is_inside;
}

fn find_shear_stress(i: u32, given: Strengths) {
    let row = row_of(i);
    let x_i = position[i].xyz;
    var squares = vec3f();
    var products = vec3f();
    for (var k = 0u; k < row.count; k++) {
        let x_ij = x_i - position[neighbour(row, k)].xyz;
        let gradient = x_ij * spline_slope(x_ij);
        squares -= gradient * x_ij;
        products -= gradient * rolled(x_ij);
    }
    let own = surroundings[i];
    let lambda_i = own.boundary_density;
    let strength = attributes[i].pressure
        * shear_strength(given, velocity[i].xyz, is_round_immersed(x_i), own.density, lambda_i);
    shear_stresses[i] = shear_stress(squares, products, own.gradient, lambda_i, strength);
}

// Δv_i = Σ_j (σ_i + σ_j)·∇W_ij − q_i ∇λ_i.
fn add_shear_stress(i: u32) {
    let row = row_of(i);
    let x_i = position[i].xyz;
    let own = shear_stresses[i];
    var change = surroundings[i].gradient * -own.on_solids;
    for (var k = 0u; k < row.count; k++) {
        let j = neighbour(row, k);
        let other = shear_stresses[j];
        let x_ij = x_i - position[j].xyz;
        let diagonal = own.diagonal + other.diagonal;
        let off_diagonal = own.off_diagonal + other.off_diagonal;
        change += sheared(diagonal, off_diagonal, x_ij) * spline_slope(x_ij);
    }
    set_velocity(i, velocity[i].xyz + change);
}

fn pose_shear_coupling(k: u32) {
    let q = shear_stresses[couplings[k].particle].on_solids;
    set_coupling(k, q, 0, 0, q);
}

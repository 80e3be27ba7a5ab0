// An explicit kernel gradient correction for PBF, while a body is wet. It takes p·dev(M) off the
// pressure force, which is the first-order term of Bonet & Lok's (1999) correction.

// σ as (xx, yy, zz) and (xy, yz, zx), and its impulse on solids, q = −n·σ·n.
struct ShearStress { diagonal: vec3f, on_solids: f32, off_diagonal: vec3f }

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

fn ramp(x: f32, line: vec2f) -> f32 {
    return saturate(line.x * x + line.y);
}

// σ = strength·p·dev(M)·dt. A wall at distance y adds y|∇λ| n ⊗ n to M.
fn find_shear_stress(i: u32, dt: f32, flowing_speed: f32) {
    let row = row_of(i);
    let x_i = position[i].xyz;
    let own = surroundings[i];
    let size = length(own.gradient) + 1e-9;
    let n = own.gradient / size;
    let distance = WALL_DISTANCE_FIT.x - WALL_DISTANCE_FIT.y * own.boundary_density;
    var moment = outer(n, n * (size * distance));
    for (var k = 0u; k < row.count; k++) {
        let x_ij = x_i - position[neighbour(row, k)].xyz;
        moment -= outer(x_ij, x_ij * spline_slope(x_ij));
    }
    // At the surface and in corners, M is anisotropic because neighbours are missing.
    let interior = ramp(own.density, GRADIENT_CORRECTION_DENSITY_RAMP)
        * ramp(own.boundary_density, GRADIENT_CORRECTION_BOUNDARY_RAMP);
    let flowing = saturate(length(velocity[i].xyz) / flowing_speed - 1);
    let blend = select(flowing, 1, is_round_immersed(x_i));
    let strength = mix(GRADIENT_CORRECTION_AT_REST, GRADIENT_CORRECTION_IN_FLOW, blend) * interior;
    let deviator = moment - IDENTITY * (trace(moment) / 3);
    let s = deviator * (strength * attributes[i].pressure * dt);
    shear_stresses[i] = ShearStress(diagonal_of(s), -dot(n, s * n), off_diagonal_of(s));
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
        let both = symmetric(own.diagonal + other.diagonal, own.off_diagonal + other.off_diagonal);
        change += both * x_ij * spline_slope(x_ij);
    }
    set_velocity(i, velocity[i].xyz + change);
}

fn pose_shear_coupling(k: u32) {
    let q = shear_stresses[couplings[k].particle].on_solids;
    set_coupling(k, q, 0, 0, q);
}

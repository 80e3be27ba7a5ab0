// DFSPH's first passes over the pairs: each particle's kernel correction, and its stress.
//
// With M = −Σ_j x_ij ⊗ ∇W_ij, and T the same moment of the walls, B = (s·I − T) M⁻¹ makes the
// divergence exact for every linear flow that slides along the walls (after Bonet & Lok 1999).

struct Stress { x: vec3f, damping: f32, y: vec3f, density_impulse: f32, z: vec3f, viscosity: f32 }

var<storage> stresses: array<Stress>;

struct Moments {
    moment: mat3x3f,  // M
    differences: mat3x3f,  // Σ_j u_ji ⊗ ∇W_ij
    gradients: vec3f,  // Σ_j ∇W_ij
    norms: f32,  // Σ_j |∇W_ij|²
    variation: f32,  // Σ_j |g_ij| |u_ij|²
}

fn sum_moments(i: u32) -> Moments {
    let row = row_of(i);
    let x_i = position[i].xyz;
    let u_i = velocity[i].xyz;
    var sum: Moments;
    for (var k = 0u; k < row.count; k++) {
        let j = neighbour(row, k);
        let x_ij = x_i - position[j].xyz;
        let u_ji = velocity[j].xyz - u_i;
        let g = spline_slope(x_ij);
        let gradient = x_ij * g;
        sum.moment -= outer(x_ij, gradient);
        sum.differences += outer(u_ji, gradient);
        sum.gradients += gradient;
        sum.norms += squared(gradient);
        sum.variation -= squared(u_ji) * g;
    }
    return sum;
}

// B − I = (s·I − F) M⁻¹, with F = M + T and s = tr F⁻¹ / |F⁻¹|². `at_walls` is the share of it that
// acts at solids other than free bodies.
fn correction_less_identity(
    i: u32, moment: mat3x3f, faded_inverse: mat3x3f, at_walls: f32,
) -> mat3x3f {
    let own = surroundings[i];
    var whole = moment;
    if own.count == 1 {
        let contact = contacts[own.first];
        whole += symmetric(contact.moment_diagonal, contact.moment_off_diagonal);
    }
    let inverse = symmetric_inverse(whole + IDENTITY * MOMENT_REGULARISER);
    let change = (IDENTITY * (trace(inverse) / squared_norm(inverse)) - whole) * faded_inverse;
    if own.count == 0 {
        return change;
    }
    // T describes a crevice or a joint of two solids badly, and an error drives a current.
    var trust = saturate(2 - sqrt(squared_norm(change)) / MAX_WALL_CORRECTION);
    trust *= f32(own.count == 1);
    if own.bodies == 0 {
        // The corrected constraint does not see crowding, so liquid would pile up in corners.
        trust *= at_walls * saturate(2 - (own.density - 1) / WALL_CORRECTION_CROWDING);
    }
    return change * trust;
}

fn with_correction(m: mat3x3f) -> Impulses {
    let packed = vec4u(
        pack2x16float(m[0].xy),
        pack2x16float(m[1].xy),
        pack2x16float(m[2].xy),
        pack2x16float(vec2f(m[0].z, m[1].z)),
    );
    return Impulses(packed, m[2].z, 0, 0, 0);
}

// B.
fn correction_of(own: Impulses) -> mat3x3f {
    let z = unpack2x16float(own.correction.w);
    return IDENTITY + mat3x3f(
        vec3f(unpack2x16float(own.correction.x), z.x),
        vec3f(unpack2x16float(own.correction.y), z.y),
        vec3f(unpack2x16float(own.correction.z), own.last_correction),
    );
}

// κ over U. It grows with the share of Σ_j |g_ij| |u_ij|² that a linear flow leaves: jitter.
fn damping_of(velocity_gradient: mat3x3f, sum: Moments) -> f32 {
    let fitted = trace(transpose(velocity_gradient) * sum.differences);
    let jitter = saturate(1 - fitted / (sum.variation + 1e-20));
    return DAMPING_IN_FLOW + DAMPING_OF_JITTER * (jitter * jitter) * (jitter * jitter);
}

// The warm start, for `find_stress`.
fn recall_impulses(i: u32, dt: f32) {
    terms[i].warm = attributes[i].pressure * dt;
    terms[i].density_reached = attributes[i].density_impulse * DENSITY_WARM_START;
}

// S = q·B − ν·dt (A + Aᵀ) M⁻¹ + κ·dt·A, for A = ∇u; and the terms of the pressure solve.
// Among unlike liquids, κ goes by the lightest neighbour, which more would overshoot.
fn find_stress(
    i: u32, dt: f32, speed: f32, viscosity: f32, atmosphere: f32, at_walls: f32, is_mixed: u32,
) {
    var met = Stress(vec3f(), 1, vec3f(), 1, vec3f(), 1);
    if is_mixed != 0 {
        met = stresses[i];  // as `find_interface` left it
    }
    let sum = sum_moments(i);
    var inverse = symmetric_inverse(sum.moment + IDENTITY * MOMENT_REGULARISER);
    let velocity_gradient = sum.differences * inverse;
    let strain_rate = velocity_gradient + transpose(velocity_gradient);
    let damping = damping_of(velocity_gradient, sum) * speed * dt * met.damping;
    // In a sheet, a thread or a drop, M is singular. B fades to I there, and nothing pulls.
    let fullness = min(1 / (CORRECTION_FULL_MOMENT * trace(inverse)), 1);
    inverse *= fullness * fullness;
    var own = with_correction(correction_less_identity(i, sum.moment, inverse, at_walls));
    let correction = correction_of(own);
    let least = select(0, -atmosphere * dt, fullness == 1);
    let q = max(terms[i].warm, least);
    own.density_ahead = terms[i].density_reached;
    impulses[i] = own;
    var s = correction * q + velocity_gradient * damping;
    s += mat3x3f(met.x, met.y, met.z) - strain_rate * inverse * (viscosity * met.viscosity * dt);
    stresses[i] = Stress(s[0], damping, s[1], own.density_ahead, s[2], 0);

    let wall = surroundings[i].gradient;
    let corrected = squared(correction * sum.gradients + wall) * inverse_mass_of(i);
    let norms = sum.norms * met.density_impulse * squared_norm(correction);
    let outward = squared(2 * sum.gradients + wall);
    terms[i] = Terms(
        q,
        least,
        max(corrected + norms / 3, MIN_INVERSE_ALPHA * inverse_mass_of(i)),
        0,
        0,
        surroundings[i].density + SURFACE_DENSITY_GAIN * outward - 1,
        max(squared(sum.gradients + wall) + sum.norms, MIN_INVERSE_ALPHA),
        own.density_ahead,
    );
}

// m (Δu_i − fall) = −Σ_j g_ij ((S_i + S_j) x_ij − (κ_i + κ_j)·dt·u_ij) − q_i b_i, and the density
// solve's warm start. The damping acts only on what the best linear fit leaves (Ganzenmüller 2015).
fn add_stress(i: u32, fall: vec3f) {
    let row = row_of(i);
    let x_i = position[i].xyz;
    let u_i = velocity[i].xyz;
    let own = stresses[i];
    var change = surroundings[i].gradient * -terms[i].warm;
    var displacement = surroundings[i].gradient * -own.density_impulse;
    for (var k = 0u; k < row.count; k++) {
        let j = neighbour(row, k);
        let other = stresses[j];
        let x_ij = x_i - position[j].xyz;
        let g = spline_slope(x_ij);
        let both = mat3x3f(own.x + other.x, own.y + other.y, own.z + other.z);
        change -= (both * x_ij - (u_i - velocity[j].xyz) * (own.damping + other.damping)) * g;
        displacement -= x_ij * (g * (own.density_impulse + other.density_impulse));
    }
    projected[i] = Projected(u_i + (change * inverse_mass_of(i) + fall), displacement);
}

fn take_velocity(i: u32) {
    set_velocity(i, projected[i].velocity);
}

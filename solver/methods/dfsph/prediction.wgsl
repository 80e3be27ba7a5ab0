// DFSPH's first passes over the pairs: each particle's kernel correction, and its stress.

struct Stress { x: vec3f, damping: f32, y: vec3f, density_impulse: f32, z: vec3f, viscosity: f32 }

var<storage> stresses: array<Stress>;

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

fn with_correction(m: mat3x3f) -> Impulses {
    let packed = vec4u(
        pack2x16float(m[0].xy),
        pack2x16float(m[1].xy),
        pack2x16float(m[2].xy),
        pack2x16float(vec2f(m[0].z, m[1].z)),
    );
    return Impulses(packed, m[2].z, 0, 0, 0);
}

// Unpacks B.
fn correction_of(own: Impulses) -> mat3x3f {
    let z = unpack2x16float(own.correction.w);
    return IDENTITY + mat3x3f(
        vec3f(unpack2x16float(own.correction.x), z.x),
        vec3f(unpack2x16float(own.correction.y), z.y),
        vec3f(unpack2x16float(own.correction.z), own.last_correction),
    );
}

// Finds the warm start for `find_stress`.
fn recall_impulses(i: u32, dt: f32) {
    terms[i].warm = attributes[i].pressure * dt;
    terms[i].density_reached = attributes[i].density_impulse * DENSITY_WARM_START;
}

// Among unlike liquids, `find_interface` has left its stress and three of a `Mixture`'s numbers.
fn find_stress(i: u32, given: Prediction, is_mixed: u32) {
    var met = Stress(vec3f(), 1, vec3f(), 1, vec3f(), 1);
    if is_mixed != 0 {
        met = stresses[i];
    }
    let mixture = Mixture(inverse_mass_of(i), met.viscosity, met.damping, met.density_impulse);
    let near = surroundings[i];
    let touched = i32(near.count);
    let sum = sum_moments(i);
    let fit = linear_fit(sum);
    var of_wall: mat3x3f;
    if touched == 1 {
        let contact = contacts[near.first];
        of_wall = symmetric(contact.moment_diagonal, contact.moment_off_diagonal);
    }
    var change = correction_less_identity(sum.moment, of_wall, fit, touched);
    if touched > 0 {
        change = trusted(change, touched, near.bodies > 0, near.density, given.at_walls);
    }
    var own = with_correction(change);
    own.density_ahead = terms[i].density_reached;
    impulses[i] = own;
    let balance = balance_of(sum, fit, correction_of(own), terms[i].warm, mixture, given);
    let s = balance.stress + mat3x3f(met.x, met.y, met.z);
    stresses[i] = Stress(s[0], balance.damping, s[1], own.density_ahead, s[2], 0);
    let diagonal = inverse_alphas(sum, correction_of(own), near.gradient, mixture);
    let error = density_error_of(near.density, sum.gradients, near.gradient);
    terms[i] = Terms(
        balance.impulse, balance.least_impulse, diagonal.x, 0, 0,
        error, diagonal.y, own.density_ahead,
    );
}

// m (Δu_i − fall) = −Σ_j g_ij ((S_i + S_j) x_ij − (κ_i + κ_j)·dt·u_ij) − q_i b_i. The density
// solve gets its warm start too.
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

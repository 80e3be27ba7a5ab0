// Where unlike liquids meet.

// A row of `Materials.table`.
struct Fluid { inverse_mass: f32, mass: f32, viscosity: f32, tension: f32 }

var<storage> fluids: array<Fluid>;  // one for each source, if they differ

fn fluid_of(i: u32, is_mixed: u32) -> Fluid {
    if is_mixed == 0 {
        return Fluid(1, 1, 1, 1);
    }
    return fluids[attributes[i].source];
}

fn weigh(i: u32) {
    velocity[i].w = fluid_of(i, 1).inverse_mass - 1;
}

// Leave `find_stress` the stress of the interface's tension, the least mass among the neighbours,
// their mean inverse mass by |∇W|², and the particle's share of the viscosity.
fn find_interface(i: u32, impulse: f32) {
    let row = row_of(i);
    let x_i = position[i].xyz;
    let own = fluid_of(i, 1);
    var gradient = vec3f();
    var least = own.mass;
    var norms = vec2f(0, 1e-20);
    for (var k = 0u; k < row.count; k++) {
        let j = neighbour(row, k);
        let other = fluid_of(j, 1);
        let x_ij = x_i - position[j].xyz;
        let slope = x_ij * spline_slope(x_ij);
        gradient += slope * (other.tension - own.tension);
        least = min(least, other.mass);
        norms += vec2f(other.inverse_mass, 1) * squared(slope);
    }
    let s = tension_stress(gradient, impulse);
    stresses[i] = Stress(s[0], least, s[1], norms.x / norms.y, s[2], own.viscosity);
}

// PBF's forces, fused into one pass: gravity, XSPH, artificial pressure and the warm start.

fn scale_pressure(i: u32, factor: f32) {
    attributes[i].pressure *= factor;
}

// Finds v_i + fall + Σ_j xsph_term − q_i ∇λ_i, for q = warm·p. The source term gets Poly6, summed
// over the others.
fn sweep_xsph(i: u32, fall: vec3f, warm: f32, given: Xsph) {
    let row = row_of(i);
    let x_i = position[i].xyz;
    let v_i = velocity[i].xyz;
    let q_i = attributes[i].pressure * warm;
    let density = max(surroundings[i].density, 1);
    var change = fall - surroundings[i].gradient * q_i;
    var summed = 0.0;
    for (var k = 0u; k < row.count; k++) {
        let j = neighbour(row, k);
        let x_ij = x_i - position[j].xyz;
        let both = q_i + attributes[j].pressure * warm;
        let greater = max(surroundings[j].density, density);
        change += xsph_term(x_ij, velocity[j].xyz - v_i, both, greater, given);
        summed += poly6(squared(x_ij));
    }
    terms[i].source_term = summed;
    projected[i].velocity = v_i + change;
}

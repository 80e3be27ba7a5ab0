// PBF's forces, fused into one pass: gravity, XSPH, artificial pressure and the warm start.

fn scale_pressure(i: u32, factor: f32) {
    attributes[i].pressure *= factor;
}

// (W(r)/W(Δq))⁴.
fn artificial_pressure_ratio(squared_distance: f32) -> f32 {
    let root = max(SUPPORT * SUPPORT - squared_distance, 0) / PBF_ARTIFICIAL_REFERENCE;
    let ratio = root * root * root;
    return (ratio * ratio) * (ratio * ratio);
}

// v_i + fall + Σ_j c (v_j − v_i) W_ij − Σ_j (q_i + q_j + s_ij) ∇W_ij − q_i ∇λ_i, for q = warm·p.
//
// c rises for a pair that slips fast, and stays under 1/ρ, or a clump would overshoot. The
// artificial pressure s (Macklin & Müller 2013) is cut to nothing at one spacing. The source term
// gets Poly6, summed over the others.
fn sweep_xsph(i: u32, fall: vec3f, warm: f32, xsph: f32, slip_damping: f32, artificial: f32) {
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
        let v_ji = velocity[j].xyz - v_i;
        let r2 = squared(x_ij);
        let braking = max(squared(v_ji) * slip_damping - PBF_FREE_SLIP * PBF_FREE_SLIP, xsph);
        let c = min(braking, 1 / max(surroundings[j].density, density));
        let s = artificial * max(artificial_pressure_ratio(r2) - artificial_pressure_ratio(1), 0);
        let q_j = attributes[j].pressure * warm;
        change += v_ji * (c * poly6(r2)) - x_ij * ((q_i + q_j + s) * spiky(r2));
        summed += poly6(r2);
    }
    terms[i].source_term = summed;
    projected[i].velocity = v_i + change;
}

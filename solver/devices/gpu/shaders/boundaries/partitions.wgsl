// Parting the neighbours that lie on the two sides of a thin wall, which would pass pressure.

// The tank comes last in a list.
fn touches_mesh(i: u32) -> bool {
    let c = surroundings[i].first;
    return c != NONE && contacts[c].solid != TANK;
}

// Whether an offset from a particle leads into the wall that it touches.
fn is_behind(offset: vec3f, inward: vec3f) -> bool {
    return dot(offset, inward) > PARTITION_DEPTH * length(inward);
}

// Whether both touch one solid, from opposite sides.
fn are_parted(i: u32, j: u32, x_ij: vec3f) -> bool {
    for (var own = surroundings[i].first; own != NONE; own = contacts[own].next) {
        let inward = contacts[own].gradient;
        if contacts[own].solid == TANK || !is_behind(-x_ij, inward) {
            continue;
        }
        for (var c = surroundings[j].first; c != NONE; c = contacts[c].next) {
            let back = contacts[c].gradient;
            let opposed = -dot(inward, back) > PARTITION_COSINE * (length(inward) * length(back));
            if contacts[c].solid == contacts[own].solid && opposed && is_behind(x_ij, back) {
                return true;
            }
        }
    }
    return false;
}

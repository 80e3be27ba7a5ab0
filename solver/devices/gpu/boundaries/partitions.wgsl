// Parting the neighbours that lie on the two sides of a thin wall, which would pass pressure.

// The tank comes last in a list, so the first contact tells.
fn touches_mesh(i: u32) -> bool {
    let c = surroundings[i].first;
    return c != NONE && contacts[c].solid != TANK;
}

// Tells whether both particles touch one solid, from opposite sides.
fn are_parted(i: u32, j: u32, x_ij: vec3f) -> bool {
    for (var own = surroundings[i].first; own != NONE; own = contacts[own].next) {
        let inward = contacts[own].gradient;
        if contacts[own].solid == TANK || !is_behind(-x_ij, inward) {
            continue;
        }
        for (var c = surroundings[j].first; c != NONE; c = contacts[c].next) {
            let is_same = contacts[c].solid == contacts[own].solid;
            if is_same && faces_back(x_ij, inward, contacts[c].gradient) {
                return true;
            }
        }
    }
    return false;
}

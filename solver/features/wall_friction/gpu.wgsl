// Wall friction and adhesion: what a solid does to the liquid besides pressing on it.

fn friction_at(i: u32, c: u32, dt: f32, viscosity: f32) -> WallExchange {
    let relative = velocity[i].xyz - boundary_velocity(c, position[i].xyz);
    let roughness = solids[contacts[c].solid].friction;
    return friction_exchange(contacts[c].gradient, relative, viscosity, roughness, dt);
}

// `pull` is the speed that adhesion gives in a step, at a clinging of 1.
fn adhesion_at(i: u32, c: u32, pull: f32) -> WallExchange {
    let clinging = solids[contacts[c].solid].adhesion;
    return adhesion_exchange(contacts[c].gradient, surroundings[i].density, clinging, pull);
}

fn apply_wall_friction(i: u32, dt: f32, thickest: f32, pull: f32, is_mixed: u32) {
    let viscosity = thickest * fluid_of(i, is_mixed).viscosity * inverse_mass_of(i);
    for (var c = surroundings[i].first; c != NONE; c = contacts[c].next) {
        if !is_free(contacts[c].solid) {
            let friction = friction_at(i, c, dt, viscosity);
            let adhesion = adhesion_at(i, c, pull);
            let slowed = velocity[i].xyz - friction.direction * friction.impulse;
            set_velocity(i, slowed - adhesion.direction * adhesion.impulse);
        }
    }
}

fn list_exchange(i: u32, c: u32, exchange: WallExchange) {
    let k = contacts[c].coupling;
    couplings[k].jacobian = jacobian_of(contacts[c].solid, position[i].xyz, exchange.direction);
    let mass = mass_of(i);
    set_coupling(k, exchange.impulse * mass, exchange.gain * mass, 0, -TOO_FAST);
}

fn list_body_friction(i: u32, dt: f32, thickest: f32, is_mixed: u32) {
    let viscosity = thickest * fluid_of(i, is_mixed).viscosity * inverse_mass_of(i);
    for (var c = surroundings[i].first; c != NONE; c = contacts[c].next) {
        if contacts[c].coupling != NONE {
            // Between bodies, each takes its share of the particle's slip.
            var friction = friction_at(i, c, dt, viscosity);
            friction.impulse /= f32(surroundings[i].bodies);
            friction.gain /= f32(surroundings[i].bodies);
            list_exchange(i, c, friction);
        }
    }
}

fn list_body_adhesion(i: u32, pull: f32) {
    for (var c = surroundings[i].first; c != NONE; c = contacts[c].next) {
        if contacts[c].coupling != NONE {
            list_exchange(i, c, adhesion_at(i, c, pull));
        }
    }
}

// A particle takes the opposite of what the bodies have taken.
fn take_reaction(i: u32) {
    for (var c = surroundings[i].first; c != NONE; c = contacts[c].next) {
        let k = contacts[c].coupling;
        if k != NONE {
            let change = couplings[k].impulse * inverse_mass_of(i);
            set_velocity(i, velocity[i].xyz - couplings[k].jacobian.linear * change);
        }
    }
}

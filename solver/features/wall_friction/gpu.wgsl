// Wall friction and adhesion: what a solid does to the liquid besides pressing on it.

// The impulse that a solid which does not yield takes from a unit mass, and its change with the
// relative speed.
struct Exchange { direction: vec3f, impulse: f32, gain: f32 }

// dv/dt = −(2ν + c|v|)·v along the solid, implicitly. 2ν·v is the shear across the half spacing to
// a wall that the liquid sticks to, and c|v|·v the turbulent skin friction.
fn friction_at(i: u32, c: u32, dt: f32, viscosity: f32) -> Exchange {
    let proximity = length(contacts[c].gradient) + 1e-9;  // 1 for a particle at rest on a flat wall
    let inward = contacts[c].gradient / proximity;
    var slip = velocity[i].xyz - boundary_velocity(c, position[i].xyz);
    slip -= inward * dot(slip, inward);
    let speed = length(slip);
    let share = proximity * dt * (2 * viscosity + solids[contacts[c].solid].friction * speed);
    return Exchange(slip / (speed + 1e-20), speed * share / (1 + share), share / (1 + share));
}

// It acts where Tait's pressure would be negative (Wang et al. 2017). `pull` is the speed at k = 1.
fn adhesion_at(i: u32, c: u32, pull: f32) -> Exchange {
    let proximity = length(contacts[c].gradient) + 1e-9;
    let suction = saturate(ADHESION_DEFICIT_GAIN * (1 - surroundings[i].density))
        * min(ADHESION_PROXIMITY_GAIN * proximity, 1);
    let impulse = solids[contacts[c].solid].adhesion * suction * pull;
    return Exchange(contacts[c].gradient / -proximity, impulse, f32(impulse > 0));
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

fn pose_exchange(i: u32, c: u32, exchange: Exchange) {
    let k = contacts[c].coupling;
    couplings[k].jacobian = jacobian_of(contacts[c].solid, position[i].xyz, exchange.direction);
    let mass = mass_of(i);
    set_coupling(k, exchange.impulse * mass, exchange.gain * mass, 0, -TOO_FAST);
}

fn pose_body_friction(i: u32, dt: f32, thickest: f32, is_mixed: u32) {
    let viscosity = thickest * fluid_of(i, is_mixed).viscosity * inverse_mass_of(i);
    for (var c = surroundings[i].first; c != NONE; c = contacts[c].next) {
        if contacts[c].coupling != NONE {
            // Between bodies, each takes its share of the particle's slip.
            var friction = friction_at(i, c, dt, viscosity);
            friction.impulse /= f32(surroundings[i].bodies);
            friction.gain /= f32(surroundings[i].bodies);
            pose_exchange(i, c, friction);
        }
    }
}

fn pose_body_adhesion(i: u32, pull: f32) {
    for (var c = surroundings[i].first; c != NONE; c = contacts[c].next) {
        if contacts[c].coupling != NONE {
            pose_exchange(i, c, adhesion_at(i, c, pull));
        }
    }
}

// The opposite of what the bodies have taken.
fn take_reaction(i: u32) {
    for (var c = surroundings[i].first; c != NONE; c = contacts[c].next) {
        let k = contacts[c].coupling;
        if k != NONE {
            let change = couplings[k].impulse * inverse_mass_of(i);
            set_velocity(i, velocity[i].xyz - couplings[k].jacobian.linear * change);
        }
    }
}

// Two-way coupling: exchanging momentum with bodies.
//
// A light body is outweighed by the liquid that touches it, and would overshoot if each particle
// pushed it unaware of the others. So one workgroup finds the change Δv of its velocity for which
//
//     M Δv = Σ_c J_cᵀ q_c        q_c = bounded(unopposed_c − gain_c · J_c Δv).
//
// That is the minimum of a convex function of six variables, which Newton's method finds.

// A contact with a free body. They are sorted by body, and then by particle.
struct Coupling {
    jacobian: Spatial,
    unopposed: f32,  // q if the body did not yield, before its bounds
    gain: f32,
    closing: f32,  // as in `bounded`
    least: f32,
    impulse: f32,  // q
    particle: u32,
    is_first: u32,  // 1 for the first of a particle's couplings
    inverse_gain: f32,  // what turns a change of q into an error
}

struct Body {
    taken: Spatial,  // the impulse that its velocity includes
    impulse: Spatial,  // Σ Jᵀq of the solve under way
    change: Spatial,  // Δv
    first: u32,  // of its couplings
    end: u32,
    wedged: f32,  // how many of their particles touch another body too
}

var<storage> couplings: array<Coupling>;
var<storage> bodies: array<Body>;  // one for each solid

// The key is the body and a block of particles, so that few share one.
fn count_couplings(i: u32, block: u32, blocks: u32) {
    for (var c = surroundings[i].first; c != NONE; c = contacts[c].next) {
        let solid = contacts[c].solid;
        enter_key(c, select(NONE, solid * blocks + i / block, is_free(solid)));
    }
}

fn file_couplings(i: u32) {
    for (var c = surroundings[i].first; c != NONE; c = contacts[c].next) {
        file_item(c, i);
    }
}

fn sort_couplings(i: u32) {
    var is_first = 1u;
    for (var c = surroundings[i].first; c != NONE; c = contacts[c].next) {
        if entries[c].key != NONE {
            let place = place_of(c, i);
            contacts[c].coupling = place;
            couplings[place].particle = i;
            couplings[place].is_first = is_first;
            is_first = 0;
        }
    }
}

fn find_couplings_of_body(solid: u32, lane: u32, blocks: u32) {
    let first = starts[solid * blocks];
    let end = starts[(solid + 1) * blocks];
    var wedged = 0.0;
    for (var k = first + lane; k < end; k += GROUP) {
        wedged += f32(surroundings[couplings[k].particle].bodies > 1);
    }
    wedged = group_sum(lane, vec4f(wedged)).x;
    if lane == 0 {
        bodies[solid].first = first;
        bodies[solid].end = end;
        bodies[solid].wedged = wedged;
    }
}

// For pressure, J = (∇λ, r × ∇λ).
fn find_pressure_jacobians(i: u32) {
    for (var c = surroundings[i].first; c != NONE; c = contacts[c].next) {
        if contacts[c].coupling != NONE {
            let jacobian = jacobian_of(contacts[c].solid, position[i].xyz, contacts[c].gradient);
            couplings[contacts[c].coupling].jacobian = jacobian;
        }
    }
}

fn set_coupling(k: u32, unopposed: f32, gain: f32, closing: f32, least: f32) {
    couplings[k].unopposed = unopposed;
    couplings[k].gain = gain;
    couplings[k].closing = closing;
    couplings[k].least = least;
}

// Σ Jᵀq, and the three blocks of its stiffness Σ gain·JᵀJ over the q that are off their bounds.
struct Load { impulse: Spatial, linear: mat3x3f, mixed: mat3x3f, angular: mat3x3f }

// Sums a body's load for a change of its velocity, and writes each q.
fn load_on(solid: u32, lane: u32, change: Spatial) -> Load {
    var own: Load;
    for (var k = bodies[solid].first + lane; k < bodies[solid].end; k += GROUP) {
        let each = couplings[k];
        let j = each.jacobian;
        let opposed = each.unopposed - each.gain * spatial_dot(j, change);
        let q = bounded(opposed, each.closing, each.least);
        let gain = select(0, each.gain, q > each.least && (q != 0 || each.closing == 0));
        couplings[k].impulse = q;
        own.impulse = spatial_sum(own.impulse, j, q);
        own.linear += outer(j.linear, j.linear * gain);
        own.mixed += outer(j.linear, j.angular * gain);
        own.angular += outer(j.angular, j.angular * gain);
    }
    let torque = own.impulse.angular;
    let twist = off_diagonal_of(own.angular);
    var s = array(
        vec4f(own.impulse.linear, torque.x),
        vec4f(diagonal_of(own.linear), torque.y),
        vec4f(off_diagonal_of(own.linear), torque.z),
        vec4f(own.mixed[0], twist.x),
        vec4f(own.mixed[1], twist.y),
        vec4f(own.mixed[2], twist.z),
        vec4f(diagonal_of(own.angular), 0),
    );
    for (var k = 0u; k < 7; k++) {
        s[k] = group_sum(lane, s[k]);
    }
    return Load(
        Spatial(s[0].xyz, vec3f(s[0].w, s[1].w, s[2].w)),
        symmetric(s[1].xyz, s[2].xyz),
        mat3x3f(s[3].xyz, s[4].xyz, s[5].xyz),
        symmetric(s[6].xyz, vec3f(s[3].w, s[4].w, s[5].w)),
    );
}

// Returns (M + stiffness)⁻¹ times an impulse, by the Schur complement.
fn newton_step(mass: f32, inertia: mat3x3f, load: Load, impulse: Spatial) -> Spatial {
    let inverse = symmetric_inverse(plus_identity(load.linear, mass));
    let lever = transpose(load.mixed) * inverse;
    let complement = inertia + load.angular - lever * load.mixed;
    let angular = symmetric_inverse(complement) * (impulse.angular - lever * impulse.linear);
    return Spatial(inverse * (impulse.linear - load.mixed * angular), angular);
}

// Improves the last Δv until it is right within `tolerance`. Where a step has gone far past the
// minimum along it, the secant leads back.
fn solve_body(solid: u32, lane: u32, tolerance: f32) {
    let is_dry = bodies[solid].first == bodies[solid].end;
    if agreed(lane, status.pressure.stage != RUNNING || is_dry) {
        return;
    }
    let mass = 1 / solids[solid].inverse_mass;
    let inertia = symmetric_inverse(solids[solid].inverse_inertia);
    var change = bodies[solid].change;
    var direction: Spatial;
    var slope = 0.0;
    var load: Load;
    for (var count = 1; ; count++) {
        load = load_on(solid, lane, change);
        let momentum = Spatial(change.linear * mass, inertia * change.angular);
        let residual = spatial_sum(load.impulse, momentum, -1);
        let error = spatial_dot(residual, response_to(solid, residual)) / mass;
        if agreed(lane, error <= tolerance * tolerance || count == COUPLING_MAX_ITERATIONS) {
            break;
        }
        let along = spatial_dot(residual, direction);
        if along < -slope / 2 {
            let share = slope / (slope - along);
            change = spatial_sum(change, direction, share - 1);
            direction = spatial_sum(Spatial(), direction, share);
            slope *= share;
        } else {
            direction = newton_step(mass, inertia, load, residual);
            change = spatial_sum(change, direction, 1);
            slope = spatial_dot(residual, direction);
        }
    }
    if lane == 0 {
        bodies[solid].impulse = load.impulse;
        bodies[solid].change = change;
    }
}

// The solve's impulse goes into the body's velocity, and the next solve starts from nothing.
fn take_impulse(solid: u32) {
    let impulse = bodies[solid].impulse;
    solids[solid].velocity = spatial_sum(solids[solid].velocity, response_to(solid, impulse), 1);
    bodies[solid].taken = spatial_sum(bodies[solid].taken, impulse, 1);
    bodies[solid].impulse = Spatial();
    bodies[solid].change = Spatial();
}

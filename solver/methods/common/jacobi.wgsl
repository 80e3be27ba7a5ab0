// The iteration that DFSPH and PBF share: projected Jacobi with Nesterov's momentum.
//
//     q′ = bounded(y + ω·α·excess(y))        y′ = q′ + β (q′ − q)
//
// Gauss-Seidel would have the particles wait for each other. Bodies respond within the bounding,
// so this is the proximal gradient method of Beck & Teboulle (2009).

// What a particle's neighbours read. q and y are counted from the warm start.
struct Impulses {
    correction: vec4u,  // B − I in half floats, but for its last entry
    last_correction: f32,
    ahead: f32,  // y
    reached: f32,  // q
    density_ahead: f32,  // the y of DFSPH's density solve
}

// What only the particle itself reads.
struct Terms {
    warm: f32,
    least: f32,
    inverse_alpha: f32,
    excess: f32,  // of a particle that touches bodies, before they respond
    source_term: f32,
    density_error: f32,
    density_inverse_alpha: f32,
    density_reached: f32,
}

var<storage> impulses: array<Impulses>;
var<storage> terms: array<Terms>;

fn start_jacobi(i: u32, relaxation: f32, momentum: f32) {
    status.pressure = Iteration(RUNNING, 0, 0, 0, relaxation, momentum);
}

// The last push is of q itself, which is within its bounds.
fn pushed_impulse(own: Impulses, stage: u32) -> f32 {
    return select(own.ahead, own.reached, stage == FINISHING);
}

// Returns q′ − y, and (q′ − y)(q′ − q), whose sum is negative once the momentum leads uphill.
fn advance_impulse(i: u32, q: f32) -> vec2f {
    let reached = q - terms[i].warm;
    let change = reached - impulses[i].ahead;
    let moved = reached - impulses[i].reached;
    impulses[i].ahead = reached + status.pressure.momentum * moved;
    impulses[i].reached = reached;
    return vec2f(change, change * moved);
}

// Returns the same over the gain, so the first is the error. A coupled particle waits for its
// bodies. `inverse_dt` is 0 for a method that treats liquid with gaps like any other.
fn relax_impulse(i: u32, excess: f32, inverse_dt: f32) -> vec2f {
    if surroundings[i].bodies > 0 {
        terms[i].excess = excess;
        return vec2f();
    }
    let gain = status.pressure.step_length / terms[i].inverse_alpha;
    let unbounded = terms[i].warm + impulses[i].ahead + excess * gain;
    let closing = closing_rate(terms[i].density_error, inverse_dt) * gain;
    return advance_impulse(i, bounded(unbounded, closing, terms[i].least)) / gain;
}

// A particle between bodies has one q for all. It goes by their last responses, and shares each
// one's mass with the others that are wedged against it (Tonge et al. 2012).
fn pose_coupling(k: u32, inverse_dt: f32) {
    if status.pressure.stage != RUNNING {
        return;
    }
    let i = couplings[k].particle;
    let is_wedged = surroundings[i].bodies > 1;
    var excess = terms[i].excess;
    var inverse_gain = terms[i].inverse_alpha / status.pressure.step_length;
    if is_wedged {
        for (var c = surroundings[i].first; c != NONE; c = contacts[c].next) {
            if contacts[c].coupling != NONE {
                let solid = contacts[c].solid;
                let jacobian = couplings[contacts[c].coupling].jacobian;
                excess -= spatial_dot(jacobian, bodies[solid].change);
                let inverse_effective_mass = spatial_dot(jacobian, response_to(solid, jacobian));
                inverse_gain += bodies[solid].wedged * inverse_effective_mass;
            }
        }
    }
    let gain = 1 / inverse_gain;
    let unopposed = terms[i].warm + impulses[i].ahead + excess * gain;
    let closing = closing_rate(terms[i].density_error, inverse_dt) * gain;
    set_coupling(k, unopposed, select(gain, 0, is_wedged), closing, terms[i].least);
    couplings[k].inverse_gain = inverse_gain;
}

// Returns the error in tolerances, one over which is `weight`.
fn relax_coupled(k: u32, weight: f32) -> vec4f {
    if status.pressure.stage != RUNNING || couplings[k].is_first == 0 {
        return vec4f();
    }
    let errors = advance_impulse(couplings[k].particle, couplings[k].impulse);
    return counted(errors * couplings[k].inverse_gain * weight, 0);
}

// What `judge_sweep` sums: both errors in tolerances, the first with its sign, and the slope.
fn counted(errors: vec2f, density_error: f32) -> vec4f {
    let error = clamp(errors.x, -MAX_COUNTED_ERROR, MAX_COUNTED_ERROR);
    return vec4f(abs(error), min(density_error, MAX_COUNTED_ERROR), error, errors.y);
}

// Ends the solve once both mean errors are within tolerance. The signed mean is that of the volume.
// It moves the surface by itself times the depth, so in deep liquid it counts for more.
//
// β rises towards 1, so that pressure travels as a wave, and starts again where it leads uphill
// (O'Donoghue & Candès 2015). Crowded liquid can be too stiff for ω, which is then lowered.
fn judge_sweep(
    group: u32, lane: u32, partials: u32, particles: f32, depth: f32, least: u32, most: u32,
) {
    let sum = sum_of_partials(lane, partials) / particles;
    if lane != 0 {
        return;
    }
    var solve = status.pressure;
    if solve.stage == RUNNING {
        solve.count++;
        solve.error = max(max(sum.x, sum.y), abs(sum.z) * depth / JACOBI_VOLUME_DEPTH);
        // From k/(k + 3) to (k + 1)/(k + 4).
        solve.momentum = select((1 + 2 * solve.momentum) / (4 - solve.momentum), 0, sum.w < 0);
        if solve.count == 1 || sum.x < solve.reference {
            solve.reference = sum.x;
        } else if sum.x > JACOBI_DIVERGED * solve.reference {
            solve.step_length *= JACOBI_RETREAT;
            solve.momentum = 0;
            solve.reference = sum.x;
        }
        solve.stage = u32((solve.error <= 1 && solve.count >= least) || solve.count >= most);
    } else {
        solve.stage = FINISHED;
    }
    status.pressure = solve;
}

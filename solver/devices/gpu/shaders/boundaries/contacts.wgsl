// Boundary handling: all of a solid's samples sum to one contact, a density λ and its gradient.
// Few particles have any, so each has a linked list in one pool.

struct Contact {
    gradient: vec3f,  // ∇λ, which points into the solid
    density: f32,
    deforming: vec3f,  // the surface's velocity from deforming
    solid: u32,
    moment_diagonal: vec3f,  // of T
    next: u32,
    moment_off_diagonal: vec3f,
    coupling: u32,  // its index in `couplings`, if the solid is a free body
}

// What a particle has round it.
struct Surroundings {
    gradient: vec3f,  // b = Σ_s ∇λ_s
    boundary_density: f32,  // Σ_s λ_s
    density: f32,  // ρ
    first: u32,  // contact
    count: u32,
    bodies: u32,  // how many of them are with free bodies
}

var<storage> contacts: array<Contact>;
var<storage> surroundings: array<Surroundings>;

// If the pool has no room, the host enlarges it and searches again.
fn add_contact(i: u32, solid: u32, share: Share, deforming: vec3f) {
    let c = atomicAdd(&status.contact_count, 1u);
    if c < arrayLength(&contacts) {
        contacts[c] = Contact(
            share.gradient, share.density, deforming, solid,
            diagonal_of(share.moment), surroundings[i].first, off_diagonal_of(share.moment), NONE,
        );
        surroundings[i].gradient += share.gradient;
        surroundings[i].boundary_density += share.density;
        surroundings[i].first = c;
        surroundings[i].count++;
    }
}

// The share of the kernel that two facing walls leave to liquid, and the walls' dλ/dx.
fn wall_pair(x: f32, half: f32) -> vec2f {
    let below = plane_integral(2 * (half + x));
    let above = plane_integral(2 * (half - x));
    return vec2f(1 - below.x - above.x, 2 * (below.y - above.y));
}

// λ = 1 − Π (1 − λ_axis), which counts the space behind an edge or a corner once.
fn touch_tank(i: u32, half: vec3f) {
    surroundings[i] = Surroundings(vec3f(), 0, 0, NONE, 0, 0);
    let x_i = position[i].xyz;
    let gaps = half - abs(x_i);
    if any(gaps < vec3f(BOUNDARY_SUPPORT)) {
        let x = wall_pair(x_i.x, half.x);
        let y = wall_pair(x_i.y, half.y);
        let z = wall_pair(x_i.z, half.z);
        let gradient = vec3f(x.y * y.x * z.x, x.x * y.y * z.x, x.x * y.x * z.y);
        let moment = symmetric(gaps * abs(gradient), vec3f());
        add_contact(i, TANK, Share(1 - x.x * y.x * z.x, gradient, moment), vec3f());
    }
}

// Samples would have to be laid anew at each step, so the nearest face acts as a plane.
fn touch_deforming(i: u32, solid: u32, x_i: vec3f) {
    let found = nearest(solids[solid].tree, x_i, BOUNDARY_SUPPORT);
    if found.face != NONE && found.distance > 0 {
        let plane = plane_integral(2 * found.distance);
        let gradient = (x_i - found.point) * (2 * plane.y / found.distance);
        let share = Share(plane.x, gradient, outer(found.point - x_i, gradient));
        add_contact(i, solid, share, surface_velocity(solids[solid].tree, found));
    }
}

fn touch_rigid(i: u32, solid: u32, x_i: vec3f) {
    let pose = solids[solid].pose;
    let local = sampled_share(solid, to_local(pose, x_i));
    if local.density > 0 {
        let to_own = mat3x3f(pose.x, pose.y, pose.z);
        let moment = transpose(to_own) * local.moment * to_own;
        add_contact(i, solid, Share(local.density, local.gradient * to_own, moment), vec3f());
        if is_free(solid) {
            surroundings[i].bodies++;
            atomicAdd(&status.coupling_count, 1u);
        }
    }
}

// Solids may hide the same space. Of two that face the same way, the nearer hides the other.
// Across a corner, shares multiply.
fn count_overlaps_once(i: u32) {
    var total = vec4f();
    for (var a = surroundings[i].first; a != NONE; a = contacts[a].next) {
        for (var b = contacts[a].next; b != NONE; b = contacts[b].next) {
            let near = select(b, a, contacts[a].density > contacts[b].density);
            let far = a + b - near;
            let to_near = contacts[near].gradient;
            let to_far = contacts[far].gradient;
            let cosine = dot(to_near, to_far) / (length(to_near) * length(to_far) + 1e-12);
            let visible = 1 - min(2 * max(cosine, 0) * cosine, 1);
            let across = 1 - cosine * cosine;
            let left = visible * (1 - across * contacts[near].density);
            contacts[near].gradient = to_near * (1 - across * visible * contacts[far].density);
            contacts[far].gradient = to_far * left;
            contacts[far].density *= left;
        }
        total += vec4f(contacts[a].gradient, contacts[a].density);
    }
    surroundings[i].gradient = total.xyz;
    surroundings[i].boundary_density = total.w;
}

fn touch_meshes(group: u32, lane: u32, count: u32) {
    let i = group * GROUP + lane;
    let x_i = position[min(i, count - 1)].xyz;
    bound_group(lane, x_i - BOUNDARY_SUPPORT, x_i + BOUNDARY_SUPPORT);
    for (var first = 1u; first < solid_count(); first += GROUP) {
        var nearby = nearby_solids(lane, first);
        while i < count && !is_ghost(i) && any(nearby != vec4u()) {
            let solid = first + next_bit(&nearby);
            if overlaps(solids[solid].box, x_i - BOUNDARY_SUPPORT, x_i + BOUNDARY_SUPPORT) {
                if deforms(solid) {
                    touch_deforming(i, solid, x_i);
                } else {
                    touch_rigid(i, solid, x_i);
                }
            }
        }
    }
    if i < count && surroundings[i].count > 1 {
        count_overlaps_once(i);
    }
}

// u_s: that of a contact's solid, at the particle.
fn boundary_velocity(c: u32, x_i: vec3f) -> vec3f {
    return velocity_at(contacts[c].solid, x_i) + contacts[c].deforming;
}

// −Σ_s u_s·∇λ_is: how fast the solids raise a still particle's density.
fn boundary_density_rate(i: u32, x_i: vec3f) -> f32 {
    var rate = 0.0;
    for (var c = surroundings[i].first; c != NONE; c = contacts[c].next) {
        rate -= dot(boundary_velocity(c, x_i), contacts[c].gradient);
    }
    return rate;
}

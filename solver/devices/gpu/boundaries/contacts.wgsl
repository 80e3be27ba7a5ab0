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
    first: u32,  // of its contacts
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

fn touch_tank(i: u32, half: vec3f) {
    surroundings[i] = Surroundings(vec3f(), 0, 0, NONE, 0, 0);
    if any(half - abs(position[i].xyz) < vec3f(BOUNDARY_SUPPORT)) {
        add_contact(i, TANK, tank_share(position[i].xyz, half), vec3f());
    }
}

fn touch_deforming(i: u32, solid: u32, x_i: vec3f) {
    let found = nearest(solids[solid].tree, x_i, BOUNDARY_SUPPORT);
    if found.face != NONE && found.distance > 0 {
        let share = plane_share(x_i, found.point, found.distance);
        add_contact(i, solid, share, surface_velocity(solids[solid].tree, found));
    }
}

fn touch_rigid(i: u32, solid: u32, x_i: vec3f) {
    let local = sampled_share(solid, to_local(solids[solid].pose, x_i));
    if local.density > 0 {
        add_contact(i, solid, turned_share(solids[solid].pose, local), vec3f());
        if is_free(solid) {
            surroundings[i].bodies++;
            atomicAdd(&status.coupling_count, 1u);
        }
    }
}

fn count_overlaps_once(i: u32) {
    var total = vec4f();
    for (var a = surroundings[i].first; a != NONE; a = contacts[a].next) {
        for (var b = contacts[a].next; b != NONE; b = contacts[b].next) {
            let near = select(b, a, contacts[a].density > contacts[b].density);
            let far = a + b - near;
            let left = overlap_factors(
                contacts[near].gradient, contacts[near].density,
                contacts[far].gradient, contacts[far].density,
            );
            contacts[near].gradient *= left.x;
            contacts[far].gradient *= left.y;
            contacts[far].density *= left.y;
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
            if boxes_meet(solids[solid].box, x_i - BOUNDARY_SUPPORT, x_i + BOUNDARY_SUPPORT) {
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

// Returns u_s, the velocity of a contact's solid at the particle.
fn boundary_velocity(c: u32, x_i: vec3f) -> vec3f {
    return velocity_at(contacts[c].solid, x_i) + contacts[c].deforming;
}

// Returns −Σ_s u_s·∇λ_is, which is how fast the solids raise a still particle's density.
fn boundary_density_rate(i: u32, x_i: vec3f) -> f32 {
    var rate = 0.0;
    for (var c = surroundings[i].first; c != NONE; c = contacts[c].next) {
        rate -= dot(boundary_velocity(c, x_i), contacts[c].gradient);
    }
    return rate;
}

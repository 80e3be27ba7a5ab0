// Surface tension.

// `parent` links the kicked particles of one connected surface. It is NONE in the bulk.
struct Surface { normal: vec3f, deficit: f32, kick: vec3f, parent: atomic<u32> }

var<storage> surfaces: array<Surface>;

// A surface's first particle has SURFACE_SUMS `sums`: its kicks, and how many they are. This is set
// in that count's high word if it touches a solid, which takes up what its kicks leave.
const HELD = 0x80000000u;

fn find_normal(i: u32) {
    let row = row_of(i);
    let x_i = position[i].xyz;
    var count = 1.0;
    var slopes = vec3f();
    for (var k = 0u; k < row.count; k++) {
        let x_ij = x_i - position[neighbour(row, k)].xyz;
        count += nearness_of(x_ij) * nearness_of(x_ij);
        slopes += x_ij * nearness_of(x_ij);
    }
    surfaces[i].normal = surface_normal(slopes, surroundings[i].gradient);
    surfaces[i].deficit = colour_deficit(count, surroundings[i].boundary_density);
}

// The kick is for a tension and a step of 1.
fn find_kick(i: u32, is_mixed: u32) {
    let row = row_of(i);
    let x_i = position[i].xyz;
    let n_i = surfaces[i].normal;
    let deficit = surfaces[i].deficit;
    var pulls = vec3f();
    var fit = vec2f();
    for (var k = 0u; k < row.count; k++) {
        let j = neighbour(row, k);
        let x_ij = x_i - position[j].xyz;
        pulls += x_ij * ((deficit + surfaces[j].deficit) * nearness_of(x_ij));
        fit += curvature_terms(x_ij, n_i, surfaces[j].normal);
    }
    let kick = tension_kick(n_i, pulls, -fit.x, fit.y, vec2f(CURVATURE_GAIN, COHESION));
    surfaces[i].kick = kick * fluid_of(i, is_mixed).tension;
    atomicStore(&surfaces[i].parent, select(NONE, i, any(kick != vec3f())));
}

fn is_kicked(i: u32) -> bool {
    return atomicLoad(&surfaces[i].parent) != NONE;
}

// Parents only fall, so every order of the unions ends with the first particle as the root.
fn root_of(i: u32) -> u32 {
    var own = i;
    var parent = atomicLoad(&surfaces[own].parent);
    while parent != own {
        let above = atomicLoad(&surfaces[parent].parent);
        if above != parent {
            atomicMin(&surfaces[own].parent, above);
        }
        own = parent;
        parent = above;
    }
    return own;
}

// Union-find without locks (Komura 2015): a link that was replaced is made again, further up.
fn join_surface(i: u32) {
    if !is_kicked(i) {
        return;
    }
    let row = row_of(i);
    for (var k = 0u; k < row.count; k++) {
        let j = neighbour(row, k);
        if j < i && is_kicked(j) {
            var a = root_of(i);
            var b = root_of(j);
            while a != b {
                let low = min(a, b);
                let high = max(a, b);
                let replaced = atomicMin(&surfaces[high].parent, low);
                a = select(replaced, low, replaced == high);
                b = low;
            }
        }
    }
}

// A held surface needs no sum, and a large one nearly always is held.
fn sum_kicks(i: u32) {
    if is_kicked(i) {
        let first = SURFACE_SUMS * root_of(i);
        if atomicLoad(&sums[first + 3].high) >= HELD {
            return;
        }
        if surroundings[i].count > 0 {
            atomicOr(&sums[first + 3].high, HELD);
        }
        add_to_sums(first, surfaces[i].kick);
        add_to_sum(first + 3, 1);
    }
}

// The kicks on a closed surface must add up to nothing, or a drop would swim.
fn add_kick(i: u32, strength: f32) {
    if is_kicked(i) {
        let first = SURFACE_SUMS * root_of(i);
        var kick = surfaces[i].kick;
        if atomicLoad(&sums[first + 3].high) < HELD {
            kick -= sums_at(first) / sum_at(first + 3);
        }
        set_velocity(i, velocity[i].xyz + kick * (strength * inverse_mass_of(i)));
    }
}

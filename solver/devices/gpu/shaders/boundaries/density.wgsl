// What one solid's samples add to a particle's density: λ = Σ_b Ψ_b W(2 |x − x_b|).
// Over a flat face, the sum gives way to its mean, as in solids/density.py.

struct Sample { point: vec3f, volume: f32, normal: vec3f, solid: u32 }

var<storage> samples: array<Sample>;
// A hash table: its mask, where each bucket starts, and then the samples that reach into its cells.
var<storage> sample_cells: array<u32>;

// λ, ∇λ and the moment T = distance·|∇λ|·n ⊗ n.
struct Share { density: f32, gradient: vec3f, moment: mat3x3f }

// The samples that face a point from one side. They are weighted by the kernel's slope, and are
// sums until `wall_means`.
struct Wall {
    facing: vec3f,  // the first one's normal, towards the point
    volume: f32,  // its Ψ; 0 while there is none
    density: f32,  // their λ
    weight: f32,  // their −∇λ, over `offset`
    offset: vec3f,  // the point's, from the samples
    up: vec3f,  // the faces' normal, towards the point
    height: f32,  // the point's, over the faces
    normal_variance: f32,
}

// The start and the end of the bucket for a point in a solid's frame.
fn samples_round(solid: u32, point: vec3f) -> vec2u {
    let cell = bitcast<vec3u>(vec3i(floor((point - solids[solid].sample_corner) / SAMPLE_CELL)));
    let mixed = (cell.x * HASH_X) ^ (cell.y * HASH_Y) ^ (cell.z * HASH_Z) ^ (solid * HASH_SOLID);
    let bucket = (mixed ^ (mixed >> 15)) & sample_cells[0];
    return vec2u(sample_cells[1 + bucket], sample_cells[2 + bucket]);
}

fn belongs_to(wall: Wall, up: vec3f) -> bool {
    return wall.volume == 0 || dot(up, wall.facing) >= WALL_COSINE;
}

fn with_sample(before: Wall, x_ib: vec3f, up: vec3f, volume: f32) -> Wall {
    var wall = before;
    if wall.volume == 0 {
        wall.facing = up;
        wall.volume = volume;
    }
    let spline = cubic_spline(4 * squared(x_ib));
    let weight = volume * spline.y * -4;
    wall.density += volume * spline.x;
    wall.weight += weight;
    wall.height += weight * dot(x_ib, up);
    wall.offset += x_ib * weight;
    wall.up += up * (weight * dot(x_ib, up));
    return wall;
}

fn wall_means(summed: Wall) -> Wall {
    var wall = summed;
    wall.normal_variance = 1 - length(wall.up) / (wall.height + 1e-12);
    wall.up /= length(wall.up) + 1e-12;
    wall.offset /= wall.weight + 1e-12;
    wall.height /= wall.weight + 1e-12;
    return wall;
}

// A wall's offset, as if the wall went on behind another that it meets in a hollow corner.
fn past_corner(wall: Wall, other: Wall, offset: vec3f) -> vec3f {
    let apart = other.offset - wall.offset;
    if min(dot(apart, other.up), -dot(apart, wall.up)) > CORNER_CLEARANCE {
        let across = other.up - wall.up * dot(other.up, wall.up);
        return offset - across * (dot(offset, across) / (squared(across) + 1e-3));
    }
    return offset;
}

// An offset along the wall shows its rim. One longer than the height shows that it is convex.
fn share_of(wall: Wall, second: Wall, third: Wall) -> Share {
    let offset = past_corner(wall, third, past_corner(wall, second, wall.offset));
    let above = dot(offset, wall.up);
    let at_rim = length(offset - wall.up * above) / (RIM_OFFSET * wall.volume + 1e-9);
    let flatness = saturate(2 - max(at_rim, wall.normal_variance / FLAT_NORMAL_VARIANCE));
    let plane = plane_integral(2 * above);
    let gradient = mix(wall.offset * -wall.weight, wall.up * (2 * plane.y), flatness);
    var distance = mix(length(wall.offset), above, flatness);
    let convex = distance - wall.height;
    distance += max(min(CONVEX_DISTANCE_GAIN * convex, MAX_CONVEX_DISTANCE), -convex / 2);
    let moment = outer(gradient, gradient * (distance / (length(gradient) + 1e-12)));
    return Share(mix(wall.density, plane.x, flatness), gradient, moment);
}

fn united(a: Share, b: Share) -> Share {
    let by_a = 1 - b.density;
    let by_b = 1 - a.density;
    let gradient = a.gradient * by_a + b.gradient * by_b;
    return Share(1 - by_a * by_b, gradient, a.moment * by_a + b.moment * by_b);
}

// At a point in the solid's frame. Each wall of a corner is summed alone: λ = 1 − Π (1 − λ_wall).
fn sampled_share(solid: u32, point: vec3f) -> Share {
    var a: Wall;
    var b: Wall;
    var c: Wall;
    let bucket = samples_round(solid, point);
    for (var k = bucket.x; k < bucket.y; k++) {
        let index = sample_cells[k];
        let x_ib = point - samples[index].point;
        if squared(x_ib) < BOUNDARY_SUPPORT * BOUNDARY_SUPPORT && samples[index].solid == solid {
            let normal = samples[index].normal;
            let up = select(normal, -normal, dot(x_ib, normal) < 0);
            let volume = samples[index].volume;
            if belongs_to(a, up) {
                a = with_sample(a, x_ib, up, volume);
            } else if belongs_to(b, up) {
                b = with_sample(b, x_ib, up, volume);
            } else {
                c = with_sample(c, x_ib, up, volume);
            }
        }
    }
    if a.volume == 0 {
        return Share();
    }
    a = wall_means(a);
    b = wall_means(b);
    c = wall_means(c);
    let first = share_of(a, b, c);
    if b.volume == 0 {
        return first;
    }
    return united(united(first, share_of(b, a, c)), share_of(c, a, b));
}

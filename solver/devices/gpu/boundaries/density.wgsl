// Summing a solid's samples round a point. The formulas are in solids/density.py.

struct Sample { point: vec3f, volume: f32, normal: vec3f, solid: u32 }

var<storage> samples: array<Sample>;
// A hash table: its mask, where each bucket starts, and then the samples that reach into its cells.
var<storage> sample_cells: array<u32>;

// Returns the start and the end of the bucket for a point in a solid's coordinates.
fn samples_round(solid: u32, point: vec3f) -> vec2u {
    let cell = bitcast<vec3u>(vec3i(floor((point - solids[solid].sample_corner) / SAMPLE_CELL)));
    let mixed = (cell.x * HASH_X) ^ (cell.y * HASH_Y) ^ (cell.z * HASH_Z) ^ (solid * HASH_SOLID);
    let bucket = (mixed ^ (mixed >> 15)) & sample_cells[0];
    return vec2u(sample_cells[1 + bucket], sample_cells[2 + bucket]);
}

// A wall, while its samples are being summed. Its volume is 0 until it has one.
struct Gathered { facing: vec3f, sums: Wall }  // It faces the way that its first sample does.

fn belongs_to(wall: Gathered, up: vec3f) -> bool {
    return wall.sums.volume == 0 || dot(up, wall.facing) >= WALL_COSINE;
}

fn with_sample(before: Gathered, x_ib: vec3f, up: vec3f, volume: f32) -> Gathered {
    var wall = before;
    if wall.sums.volume == 0 {
        wall.facing = up;
        wall.sums.volume = volume;
    }
    let spline = cubic_spline(4 * squared(x_ib));
    let weight = volume * spline.y * -4;
    wall.sums.density += volume * spline.x;
    wall.sums.weight += weight;
    wall.sums.height += weight * dot(x_ib, up);
    wall.sums.offset += x_ib * weight;
    wall.sums.up += up * (weight * dot(x_ib, up));
    return wall;
}

// Sums the samples round a point in the solid's coordinates, for up to three walls.
fn sampled_share(solid: u32, point: vec3f) -> Share {
    var a: Gathered;
    var b: Gathered;
    var c: Gathered;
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
    if a.sums.volume == 0 {
        return Share();
    }
    let first = averaged(a.sums);
    if b.sums.volume == 0 {
        return wall_share(first, first.offset);
    }
    return corner_share(first, averaged(b.sums), averaged(c.sums));
}

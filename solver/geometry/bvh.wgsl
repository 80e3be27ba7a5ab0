// Nearest-point and ray queries on the BVH of bvh.py. Those work in float64. These have only
// float32, so their tests of a triangle have margins and guard against slivers.

// Where its parts start in `bvh`. Only a tree that deforms has its corners' velocities, and after
// them the corners at the frame's start.
struct Tree { boxes: u32, corners: u32, velocities: u32, leaves: u32 }

var<storage> bvh: array<vec4f>;

struct Nearest { distance: f32, point: vec3f, face: u32 }  // The face is NONE if none is in reach.

struct Hit { share: f32, normal: vec3f }  // The share is above 1 if the segment meets nothing.

fn node_box(tree: Tree, node: u32) -> Box {
    return Box(bvh[tree.boxes + 2 * node].xyz, bvh[tree.boxes + 2 * node + 1].xyz);
}

// Returns the node after this one's subtree, or 0 at the end.
fn skip(node: u32) -> u32 {
    let above = node >> firstTrailingBit(~node);
    return above + u32(above != 0);
}

fn triangle_at(first: u32) -> mat3x3f {
    return mat3x3f(bvh[first].xyz, bvh[first + 1].xyz, bvh[first + 2].xyz);
}

// Returns how far a point is inside each edge, times the lengths of that edge and of the normal.
fn edge_heights(t: mat3x3f, normal: vec3f, point: vec3f) -> vec3f {
    let ab = cross(t[1] - t[0], point - t[0]);
    let bc = cross(t[2] - t[1], point - t[1]);
    return normal * mat3x3f(ab, bc, cross(t[0] - t[2], point - t[2]));
}

fn nearest_on_face(t: mat3x3f, normal: vec3f, point: vec3f) -> vec3f {
    if all(edge_heights(t, normal, point) >= vec3f()) {
        // A sliver's normal is only rounding, and must not lead away from it.
        let foot = point - normal * (dot(point - t[0], normal) / squared(normal));
        return clamp(foot, triangle_box(t).low, triangle_box(t).high);
    }
    let a = nearest_on_edge(point, t[0], t[1]);
    let b = nearest_on_edge(point, t[1], t[2]);
    let c = nearest_on_edge(point, t[2], t[0]);
    let nearer = select(a, b, squared(b - point) < squared(a - point));
    return select(nearer, c, squared(c - point) < squared(nearer - point));
}

// Finds the nearest point of the surface within `reach`. Its search compares squared distances.
fn nearest(tree: Tree, point: vec3f, reach: f32) -> Nearest {
    var best = Nearest(reach * reach, point, NONE);
    var node = u32(tree.leaves != 0);
    while node != 0 {
        if squared_gap(node_box(tree, node), point) < best.distance {
            if node < tree.leaves {
                node *= 2;
                continue;
            }
            for (var k = 0u; k < LEAF; k++) {
                let face = 3 * (LEAF * (node - tree.leaves) + k);
                let t = triangle_at(tree.corners + face);
                let normal = triangle_normal(t);
                let height = dot(point - t[0], normal);
                if height * height < best.distance * squared(normal) {
                    let foot = nearest_on_face(t, normal, point);
                    if squared(point - foot) < best.distance {
                        best = Nearest(squared(point - foot), foot, face);
                    }
                }
            }
        }
        node = skip(node);
    }
    best.distance = sqrt(best.distance);
    return best;
}

// Tells whether a point lies on a face. A margin closes the cracks that rounding opens.
fn is_on_face(t: mat3x3f, normal: vec3f, point: vec3f) -> bool {
    let box = triangle_box(t);
    let margin = FACE_MARGIN.x + FACE_MARGIN.y * largest(max(-box.low, box.high));
    let edges = vec3f(length(t[1] - t[0]), length(t[2] - t[1]), length(t[0] - t[2]));
    return all(edge_heights(t, normal, point) >= edges * (-margin * length(normal)))
        && boxes_meet(box, point - margin, point + margin);
}

// Finds where a segment first meets the surface, and the normal that faces its start.
fn first_hit(tree: Tree, start: vec3f, end: vec3f) -> Hit {
    let low = min(start, end) - FACE_MARGIN.x;
    let high = max(start, end) + FACE_MARGIN.x;
    var best = Hit(2, start);
    var node = u32(tree.leaves != 0);
    while node != 0 {
        if boxes_meet(node_box(tree, node), low, high) {
            if node < tree.leaves {
                node *= 2;
                continue;
            }
            for (var k = 0u; k < LEAF; k++) {
                let t = triangle_at(tree.corners + 3 * (LEAF * (node - tree.leaves) + k));
                let normal = triangle_normal(t);
                let before = dot(start - t[0], normal);
                let after = dot(end - t[0], normal);
                if before != after && min(before, after) <= 0 && max(before, after) >= 0 {
                    let share = before / (before - after);
                    if share <= best.share && is_on_face(t, normal, mix(start, end, share)) {
                        best = Hit(share, normalize(normal) * sign(before - after));
                    }
                }
            }
        }
        node = skip(node);
    }
    return best;
}

// Interpolates a deforming surface's velocity at a point that was found on it.
fn surface_velocity(tree: Tree, found: Nearest) -> vec3f {
    if found.face == NONE {
        return vec3f();
    }
    let t = triangle_at(tree.corners + found.face);
    // On a sliver the heights are only rounding, so they are made to sum to 1.
    let weights = max(edge_heights(t, triangle_normal(t), found.point).yzx, vec3f(1e-30));
    return triangle_at(tree.velocities + found.face) * (weights / dot(weights, vec3f(1)));
}

// Between two frames, each corner moves straight.
fn deform_corner(k: u32, solid: u32, seconds: f32) {
    let tree = solids[solid].tree;
    let start = bvh[tree.velocities + 3 * LEAF * tree.leaves + k];
    bvh[tree.corners + k] = start + bvh[tree.velocities + k] * seconds;
}

// Advection, and continuous collision detection (CCD): no particle crosses a surface.
// The functions follow those of the same names in cpu/boundaries/collisions.py.

const CLEAR = NONE;
const PINCHED = NONE - 1;
const HIT_COUNT = 6;  // Among a solid's HIT_SUMS `sums`, its hits' number follows their impulse.

// Where a path ends, the solid that last pushed it (or CLEAR or PINCHED), and the normal there.
struct Path { end: vec3f, solid: u32, normal: vec3f }

var<storage> paths: array<Path>;

// Aims at x + v·dt + Δx, with the density solve's Δx cut to `longest`.
// `room` is half the tank, less the skin.
fn advect(i: u32, room: vec3f, dt: f32, longest: f32) {
    var end = position[i].xyz + velocity[i].xyz * dt;
    if longest > 0 {
        end += shortened(projected[i].displacement, longest);
    }
    paths[i] = Path(clamp(end, -room, room), CLEAR, vec3f());
}

fn is_near_path(solid: u32, start: vec3f, end: vec3f) -> bool {
    return boxes_meet(solids[solid].box, min(start, end) - SKIN, max(start, end) + SKIN);
}

fn deforming_velocity(solid: u32, point: vec3f) -> vec3f {
    if !deforms(solid) {
        return vec3f();
    }
    return surface_velocity(solids[solid].tree, nearest(solids[solid].tree, point, MAX_PATH));
}

fn local_start(solid: u32, point: vec3f, dt: f32) -> vec3f {
    return to_local(solids[solid].earlier, point) + deforming_velocity(solid, point) * dt;
}

fn push_out(tree: Tree, start: vec3f, end: vec3f) -> vec3f {
    let span = length(end - start) + FACE_MARGIN.x;
    let found = nearest(tree, end, max(span, SKIN_THRESHOLD * SKIN));
    if found.face == NONE {
        return vec3f();
    }
    if found.distance <= span {
        let hit = first_hit(tree, start, end);
        if hit.share <= 1 {
            return push_from_hit(start, end, hit.share, hit.normal);
        }
    }
    return push_from_skin(end, found.point, found.distance);
}

fn slide(start: vec3f, aim: vec3f, room: vec3f, dt: f32) -> Path {
    var path = Path(aim, CLEAR, vec3f(0, 0, 1));
    for (var count = 0; count < COLLISION_ITERATIONS; count++) {
        path.end = clamp(path.end, -room, room);
        var is_pushed = false;
        for (var solid = 1u; solid < solid_count(); solid++) {
            if is_near_path(solid, start, path.end) {
                let pose = solids[solid].pose;
                let local_end = to_local(pose, path.end);
                let local = push_out(solids[solid].tree, local_start(solid, start, dt), local_end);
                if squared(local) > 0 {
                    let push = to_tank_axes(pose, local);
                    path = Path(path.end + push, solid, normalize(push));
                    is_pushed = true;
                }
            }
        }
        if !is_pushed {
            return path;
        }
    }
    path.solid = PINCHED;
    return path;
}

fn may_meet(solid: u32, start: vec3f, end: vec3f) -> bool {
    if !is_near_path(solid, start, end) {
        return false;
    }
    let a = to_local(solids[solid].earlier, start);
    let b = to_local(solids[solid].pose, end);
    let at_a = samples_round(solid, a);
    let at_b = samples_round(solid, b);
    let is_long = squared(a - b) > CLEAR_PATH * CLEAR_PATH;
    return deforms(solid) || is_long || at_a.x < at_a.y || at_b.x < at_b.y;
}

fn collide(group: u32, lane: u32, room: vec3f, count: u32, dt: f32) {
    let i = group * GROUP + lane;
    let start = position[min(i, count - 1)].xyz;
    var end = start;
    if i < count {
        end = paths[i].end;
    }
    bound_group(lane, min(start, end) - SKIN, max(start, end) + SKIN);
    var is_clear = true;
    for (var first = 1u; first < solid_count(); first += GROUP) {
        var nearby = nearby_solids(lane, first);
        while is_clear && any(nearby != vec4u()) {
            is_clear = !may_meet(first + next_bit(&nearby), start, end);
        }
    }
    if i < count && !is_clear && !is_ghost(i) {
        let path = slide(start, end, room, dt);
        paths[i] = path;
        if path.solid == PINCHED {
            atomicAdd(&status.pinched, 1u);
        } else if path.solid != CLEAR && is_free(path.solid) {
            add_to_sum(HIT_SUMS * path.solid + HIT_COUNT, 1);
        }
    }
}

// Stop the particle without a bounce. All that hit a body share its mass (Tonge et al. 2012), so
// it cannot overshoot: the impulse is closing speed / (1/m + hits·JM⁻¹Jᵀ). Sums are over `speed`.
fn exchange_hit(i: u32, speed: f32) {
    let solid = paths[i].solid;
    if solid >= PINCHED {
        return;
    }
    let normal = paths[i].normal;
    let point = select(paths[i].end, position[i].xyz, is_free(solid));
    let wall = velocity_at(solid, point) + deforming_velocity(solid, point);
    var impulse = max(dot(wall - velocity[i].xyz, normal), 0);
    if is_free(solid) {
        let jacobian = jacobian_of(solid, point, -normal);
        let hits = sum_at(HIT_SUMS * solid + HIT_COUNT);
        impulse /= inverse_mass_of(i) + hits * spatial_dot(jacobian, response_to(solid, jacobian));
        add_to_sums(HIT_SUMS * solid, jacobian.linear * (impulse / speed));
        add_to_sums(HIT_SUMS * solid + 3, jacobian.angular * (impulse / speed));
        impulse *= inverse_mass_of(i);
    }
    set_velocity(i, velocity[i].xyz + normal * impulse);
}

fn is_path_clear(start: vec3f, end: vec3f, dt: f32) -> bool {
    for (var solid = 1u; solid < solid_count(); solid++) {
        if is_near_path(solid, start, end) {
            let local = local_start(solid, start, dt);
            if first_hit(solids[solid].tree, local, local_start(solid, end, dt)).share <= 1 {
                return false;
            }
        }
    }
    return true;
}

fn carried(start: vec3f, dt: f32) -> vec3f {
    var end = start;
    var least = 1.0;
    for (var solid = 1u; solid < solid_count(); solid++) {
        let local = local_start(solid, start, dt);
        let found = nearest(solids[solid].tree, local, least);
        if found.face != NONE {
            end = solids[solid].pose.origin + to_tank_axes(solids[solid].pose, local);
            least = found.distance;
        }
    }
    return end;
}

// One dispatch makes only some of the tries, so that it is short.
fn escape(i: u32, room: vec3f, dt: f32, first_try: i32, end_try: i32) {
    if paths[i].solid != PINCHED {
        return;
    }
    let start = position[i].xyz;
    let normal = paths[i].normal;
    if first_try == 0 {
        set_velocity(i, velocity[i].xyz - normal * dot(velocity[i].xyz, normal));
        paths[i].end = clamp(carried(start, dt), -room, room);
    }
    for (var attempt = first_try; attempt < end_try; attempt++) {
        let spot = clamp(escape_spot(start, normal, attempt), -room, room);
        if is_path_clear(start, spot, dt) {
            let path = slide(spot, spot, room, dt);
            if path.solid != PINCHED {
                paths[i] = Path(path.end, CLEAR, normal);
                atomicSub(&status.pinched, 1u);
                return;
            }
        }
    }
}

fn arrive(i: u32, room: vec3f) {
    position[i] = vec4f(paths[i].end, 0);
    set_velocity(i, stopped_by_tank(paths[i].end, velocity[i].xyz, room));
}

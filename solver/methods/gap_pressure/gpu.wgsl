// The pressure in gaps, which formulas.py describes. Pressures are over `unit`, as is `gravity`.
//
// `sums` starts with the force and torque on each solid. Then each solid has `slots` gaps.

const OTHER = 0u;  // The other solid's number plus 1, as a plain word; 0 in a free slot.
const RIM = 1u;  // particles that touch both
const INSIDE = 2u;  // those of them within the gap, whose own pressure already acts there
const HEADS = 3u;  // Σ (p − m·g·x) over their neighbours, and the number of those
const WEDGED_HEADS = 5u;  // the same, over neighbours that are wedged between two solids
const COVERED = 7u;  // the area that is pressed on
const FORCE = 8u;
const TORQUE = 11u;
const MASSES = 14u;  // Σ m over the neighbours in HEADS, and over those in WEDGED_HEADS

struct Slots { first: u32, count: u32 }  // where the gaps start in `sums`, and how many a solid has

fn gap_at(body: u32, slot: u32, slots: Slots) -> u32 {
    return slots.first + GAP_SUMS * (body * slots.count + slot);
}

// Returns NONE if the body's slots are all taken. The host then adds more, and starts again.
fn gap_between(body: u32, other: u32, slots: Slots) -> u32 {
    var slot = 0u;
    while slot < slots.count {
        let gap = gap_at(body, slot, slots);
        let found = atomicCompareExchangeWeak(&sums[gap + OTHER].low, 0u, other + 1);
        if found.exchanged || found.old_value == other + 1 {
            return gap;
        }
        slot += u32(found.old_value != 0);
    }
    atomicAdd(&status.gaps_left_out, 1u);
    return NONE;
}

// A wedged particle bears some of the body's weight, and its pressure would lift the body further.
// So it is summed apart, and counts only where there is no other liquid.
fn head_of(j: u32, gravity: vec3f, unit: f32) -> vec4f {
    let head = head_at(position[j].xyz, attributes[j].pressure / unit, gravity * mass_of(j));
    return select(vec4f(head, 1, 0, 0), vec4f(0, 0, head, 1), surroundings[j].count > 1);
}

// A list of contacts starts with the highest solid, and bodies are the highest.
fn sum_rims(i: u32, gravity: vec3f, unit: f32, first_body: u32, slots: Slots) {
    if surroundings[i].count < 2 {
        return;
    }
    let row = row_of(i);
    var heads = head_of(i, gravity, unit);
    var masses = heads.yw * mass_of(i);
    for (var k = 0u; k < row.count; k++) {
        let j = neighbour(row, k);
        let head = head_of(j, gravity, unit);
        heads += head;
        masses += head.yw * mass_of(j);
    }
    for (var a = surroundings[i].first; a != NONE; a = contacts[a].next) {
        let is_body = contacts[a].solid >= first_body;
        for (var b = contacts[a].next; is_body && b != NONE; b = contacts[b].next) {
            let gap = gap_between(contacts[a].solid, contacts[b].solid, slots);
            if gap != NONE {
                let is_inside = is_within_gap(contacts[a].gradient, contacts[b].gradient);
                add_to_sums(gap + RIM, vec3f(1, f32(is_inside), heads.x));
                add_to_sums(gap + HEADS + 1, heads.yzw);
                add_to_sum(gap + MASSES, masses.x);
                add_to_sum(gap + MASSES + 1, masses.y);
            }
        }
    }
}

fn width_to_solid(other: u32, point: vec3f, normal: vec3f) -> f32 {
    let start = point - normal * GAP_OVERLAP;
    let end = point + normal * GAP_WIDE;
    if !is_near_path(other, start, end) {
        return GAP_WIDE;
    }
    let pose = solids[other].pose;
    let share = first_hit(solids[other].tree, to_local(pose, start), to_local(pose, end)).share;
    return width_to_hit(share);
}

// Adds −p n dA of one of the bodies' samples to each gap that it faces.
fn press_sample(k: u32, half: vec3f, slots: Slots, gravity: vec3f, first_body: u32) {
    let own = samples[solids[first_body].first_sample + k];
    let pose = solids[own.solid].pose;
    let arm = to_tank_axes(pose, own.point);
    let point = pose.origin + arm;
    let normal = to_tank_axes(pose, own.normal);
    for (var slot = 0u; slot < slots.count; slot++) {
        let gap = gap_at(own.solid, slot, slots);
        let other = atomicLoad(&sums[gap + OTHER].low) - 1;
        if other == NONE {
            return;
        }
        if sum_at(gap + RIM) < GAP_MIN_RIM {
            continue;
        }
        var width = width_to_tank(half, point, normal);
        if other != TANK {
            width = width_to_solid(other, point, normal);
        }
        let area = pressed_area(own.volume, width);
        if area > 0 {
            let wedged = vec2f(sum_at(gap + WEDGED_HEADS), sum_at(gap + WEDGED_HEADS + 1));
            let heads = sums_at(gap + HEADS).xy + GAP_WEDGED_WEIGHT * wedged;
            let masses = sum_at(gap + MASSES) + GAP_WEDGED_WEIGHT * sum_at(gap + MASSES + 1);
            let pressure = max((heads.x + masses * dot(gravity, point)) / heads.y, 0);
            let pressing = normal * (-sign(width) * area * pressure);
            add_to_sum(gap + COVERED, area);
            add_to_sums(gap + FORCE, pressing);
            add_to_sums(gap + TORQUE, cross(arm, pressing));
        }
    }
}

// Gives a gap's load to the body, and the opposite to the other solid.
fn add_gap_load(k: u32, slots: Slots) {
    let body = k / slots.count;
    let gap = gap_at(body, k % slots.count, slots);
    let covered = sum_at(gap + COVERED);
    if covered > 0 {
        let other = atomicLoad(&sums[gap + OTHER].low) - 1;
        let share = filled_share(sum_at(gap + RIM), sum_at(gap + INSIDE), covered);
        let force = sums_at(gap + FORCE) * share;
        let torque = sums_at(gap + TORQUE) * share;
        let apart = solids[body].pose.origin - solids[other].pose.origin;
        add_to_sums(6 * body, force);
        add_to_sums(6 * body + 3, torque);
        add_to_sums(6 * other, -force);
        add_to_sums(6 * other + 3, -torque - cross(apart, force));
    }
}

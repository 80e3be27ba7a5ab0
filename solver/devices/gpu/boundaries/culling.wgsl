// Finding the solids that come near a workgroup's particles, so that many bodies cost little.
// All lanes must call these functions.

var<workgroup> group_bounds: array<atomic<u32>, 6>;  // `ordered`, and the low corner negated
var<workgroup> nearby_bits: array<atomic<u32>, 4>;

// Finds the bounds round the boxes of all the lanes.
fn bound_group(lane: u32, low: vec3f, high: vec3f) {
    if lane < 6 {
        atomicStore(&group_bounds[lane], 0u);
    }
    workgroupBarrier();
    for (var axis = 0u; axis < 3; axis++) {
        atomicMax(&group_bounds[axis], ordered(-low[axis]));
        atomicMax(&group_bounds[3 + axis], ordered(high[axis]));
    }
}

// Returns a bit for each of the GROUP solids from `first` on, set if its box meets those bounds.
fn nearby_solids(lane: u32, first: u32) -> vec4u {
    workgroupBarrier();
    if lane < 4 {
        atomicStore(&nearby_bits[lane], 0u);
    }
    workgroupBarrier();
    var is_near = first + lane < solid_count();
    let box = solids[min(first + lane, solid_count() - 1)].box;
    for (var axis = 0u; axis < 3; axis++) {
        is_near &= ordered(-box.high[axis]) <= atomicLoad(&group_bounds[axis]);
        is_near &= ordered(box.low[axis]) <= atomicLoad(&group_bounds[3 + axis]);
    }
    if is_near {
        atomicOr(&nearby_bits[lane / 32], 1u << (lane % 32));
    }
    workgroupBarrier();
    let low = vec2u(atomicLoad(&nearby_bits[0]), atomicLoad(&nearby_bits[1]));
    return vec4u(low, atomicLoad(&nearby_bits[2]), atomicLoad(&nearby_bits[3]));
}

// Clears the lowest bit that is set, and returns its number. Any lane may call it.
fn next_bit(bits: ptr<function, vec4u>) -> u32 {
    let word = firstTrailingBit(dot(min(*bits, vec4u(1)), vec4u(1, 2, 4, 8)));
    let left = (*bits)[word];
    (*bits)[word] = left & (left - 1);
    return 32 * word + firstTrailingBit(left);
}

// Sums and extremes that come out the same in whatever order the workgroups run.

const NONE = 0xffffffffu;  // In place of an index.

// An iterative solve, which the device ends by itself.
struct Iteration {
    stage: u32,
    count: u32,
    error: f32,
    reference: f32,  // what the error is compared with
    step_length: f32,
    momentum: f32,
}

// Its stages. The last pass of a finishing solve has yet to run.
const RUNNING = 0u;
const FINISHING = 1u;
const FINISHED = 2u;

// What the host reads back. It starts each step as zeros.
struct Status {
    total: vec4f,
    pressure: Iteration,
    viscosity: Iteration,
    contact_count: atomic<u32>,
    coupling_count: atomic<u32>,
    gaps_left_out: atomic<u32>,
    pinched: atomic<u32>,
    removed: atomic<u32>,
    // These two are `ordered`, and start with a box's low corner, negated, and its high one.
    extremes: array<atomic<u32>, 8>,  // then the top speed and the step rate
    immersed: array<atomic<u32>, 6>,
    spilled: array<atomic<u32>, MAX_PAGES>,  // the pairs past their rows, in each page
    partials: array<vec4f>,  // each workgroup's sum of what a kernel returned
}

var<storage> status: Status;

var<workgroup> addends: array<vec4f, GROUP>;
var<workgroup> subtotals: array<vec4f, 8>;

// Sums a value over a workgroup, all of whose lanes must call it.
fn group_sum(lane: u32, value: vec4f) -> vec4f {
    addends[lane] = value;
    workgroupBarrier();
    if lane < 8 {
        var sum = vec4f();
        for (var k = lane; k < GROUP; k += 8) {
            sum += addends[k];
        }
        subtotals[lane] = sum;
    }
    workgroupBarrier();
    return (subtotals[0] + subtotals[1] + subtotals[2] + subtotals[3])
        + (subtotals[4] + subtotals[5] + subtotals[6] + subtotals[7]);
}

var<workgroup> verdict: u32;

// Gives all lanes the first's `condition`. WGSL allows a barrier only where it can prove that
// every lane arrives, and it does not take a value from a buffer or a sum as the same in all.
fn agreed(lane: u32, condition: bool) -> bool {
    if lane == 0 {
        verdict = u32(condition);
    }
    return workgroupUniformLoad(&verdict) != 0;
}

fn sum_of_partials(lane: u32, count: u32) -> vec4f {
    var sum = vec4f();
    for (var k = lane; k < count; k += GROUP) {
        sum += status.partials[k];
    }
    return group_sum(lane, sum);
}

fn find_total(group: u32, lane: u32, count: u32) {
    let sum = sum_of_partials(lane, count);
    if lane == 0 {
        status.total = sum;
    }
}

// Returns a word that rises with the number, and is above 0.
fn ordered(value: f32) -> u32 {
    let bits = bitcast<u32>(value);
    return select(bits | 0x80000000u, ~bits, bits >= 0x80000000u);
}

// Metal's fast math takes every number to be finite, so this tests the bits.
fn is_finite(a: vec3f) -> bool {
    return all((bitcast<vec3u>(a) & vec3u(0x7f800000u)) != vec3u(0x7f800000u));
}

// 64 bits in fixed point. Only atomics of 32 bits are portable.
struct Sum { low: atomic<u32>, high: atomic<u32> }

var<storage> sums: array<Sum>;

const HIGH_UNIT = 4294967296.0 / SUM_PARTS;

fn add_to_sum(k: u32, value: f32) {
    let whole = floor(abs(value) / HIGH_UNIT);
    var low = u32(round((abs(value) - whole * HIGH_UNIT) * SUM_PARTS));
    var high = u32(whole);
    if value < 0 {
        high = ~high + u32(low == 0);
        low = ~low + 1;
    }
    let before = atomicAdd(&sums[k].low, low);
    high += u32(before + low < before);
    if high != 0 {
        atomicAdd(&sums[k].high, high);
    }
}

fn add_to_sums(k: u32, value: vec3f) {
    for (var axis = 0u; axis < 3; axis++) {
        add_to_sum(k + axis, value[axis]);
    }
}

fn sum_at(k: u32) -> f32 {
    let low = atomicLoad(&sums[k].low);
    let high = bitcast<i32>(atomicLoad(&sums[k].high) + (low >> 31));
    return f32(high) * HIGH_UNIT + f32(bitcast<i32>(low)) / SUM_PARTS;
}

fn sums_at(k: u32) -> vec3f {
    return vec3f(sum_at(k), sum_at(k + 1), sum_at(k + 2));
}

// A stable counting sort: count the keys, scan the counts, and rank the items that share a key.
// Atomics hand out places in any order, so the last rank goes by a number of the item's own.

struct Entry { key: u32, arrival: u32 }

var<storage> entries: array<Entry>;
var<storage> counts: array<atomic<u32>>;
var<storage> starts: array<u32>;  // the same memory: each key's first place, after the scan
var<storage> arrivals: array<u32>;  // the items' numbers, by key

// An item whose key is NONE is left out.
fn enter_key(item: u32, key: u32) {
    var arrival = 0u;
    if key != NONE {
        arrival = atomicAdd(&counts[key], 1u);
    }
    entries[item] = Entry(key, arrival);
}

// The scan goes up a tree of blocks, and down again. Each level follows the one below it.
fn sum_block(block: u32, first: u32, end: u32) {
    var sum = 0u;
    let start = first + block * SCAN_BLOCK;
    for (var k = start; k < min(start + SCAN_BLOCK, end); k++) {
        sum += starts[k];
    }
    starts[end + block] = sum;
}

// At the top, the level above is one 0.
fn scan_block(block: u32, first: u32, end: u32) {
    var sum = starts[end + block];
    let start = first + block * SCAN_BLOCK;
    for (var k = start; k < min(start + SCAN_BLOCK, end); k++) {
        let count = starts[k];
        starts[k] = sum;
        sum += count;
    }
}

fn file_item(item: u32, number: u32) {
    let entry = entries[item];
    if entry.key != NONE {
        arrivals[starts[entry.key] + entry.arrival] = number;
    }
}

fn place_of(item: u32, number: u32) -> u32 {
    let key = entries[item].key;
    let end = starts[key + 1];
    var place = starts[key];
    for (var k = place; k < end; k++) {
        place += u32(arrivals[k] < number);
    }
    return place;
}

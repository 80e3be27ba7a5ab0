// The neighbour search: for each particle, all others within the kernel's support.
//
// A row is its length, where it spills to, and its first neighbours. The rows of a workgroup are
// interleaved, so that its lanes read adjacent words. Longer rows spill into the space after all
// rows. One binding cannot hold a large scene's pairs, so each page of particles has its own.

var<storage> pairs: array<u32>;

const ROW_ROOM = ROW_WORDS - 2;

struct Row { start: u32, count: u32, spill: u32 }

fn row_start(i: u32) -> u32 {
    let in_page = i - call.first;
    return in_page / GROUP * (GROUP * ROW_WORDS) + in_page % GROUP;
}

fn row_of(i: u32) -> Row {
    let start = row_start(i);
    return Row(start, pairs[start], pairs[start + GROUP]);
}

fn pair_index(row: Row, k: u32) -> u32 {
    return select(row.spill + k - ROW_ROOM, row.start + (k + 2) * GROUP, k < ROW_ROOM);
}

fn neighbour(row: Row, k: u32) -> u32 {
    return pairs[pair_index(row, k)];
}

// Writes as many as `row` has room for. Returns how many there are, and Σ_j W_ij over them.
// They lie in nine runs of three cells.
fn list_neighbours(i: u32, cells: Cells, row: Row) -> vec2f {
    let x_i = position[i].xyz;
    let lowest = cell_of(cells, x_i) - 1;
    let may_be_parted = touches_mesh(i);
    var count = 0u;
    var density = 0.0;
    for (var run = 0u; run < 9; run++) {
        let key = key_of(cells, lowest + vec3u(0, run % 3, run / 3));
        let end = starts[key + 3];
        for (var j = starts[key]; j < end; j++) {
            let x_ij = x_i - position[j].xyz;
            if squared(x_ij) < SUPPORT * SUPPORT && j != i {
                if may_be_parted && are_parted(i, j, x_ij) {
                    continue;
                }
                if count < row.count {
                    pairs[pair_index(row, count)] = j;
                }
                count++;
                density += cubic_spline(squared(x_ij)).x;
            }
        }
    }
    return vec2f(f32(count), density);
}

// Lists a particle's neighbours, and finds ρ_i = Σ_j W_ij + Σ_s λ_is. Returns max(ρ − 1, 0).
// If the spill has no room, the host enlarges it and searches again.
fn find_neighbours(i: u32, cells: Cells) -> vec4f {
    var row = Row(row_start(i), ROW_ROOM, 0);
    var found: vec2f;
    loop {
        found = list_neighbours(i, cells, row);
        let count = u32(found.x);
        if count <= row.count {
            row.count = count;
            break;
        }
        let rows = (call.count + GROUP - 1) / GROUP * (GROUP * ROW_WORDS);
        row.spill = rows + atomicAdd(&status.spilled[call.page], count - ROW_ROOM);
        if row.spill + count - ROW_ROOM > arrayLength(&pairs) {
            break;
        }
        row.count = count;
    }
    pairs[row.start] = row.count;
    pairs[row.start + GROUP] = row.spill;
    let density = cubic_spline(0).x + found.y + surroundings[i].boundary_density;
    surroundings[i].density = density;
    return vec4f(max(density - 1, 0), 0, 0, 0);
}

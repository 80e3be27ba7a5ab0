// Vorticity confinement, which formulas.py describes. Speeds are over that of long waves.

struct Node { velocity: vec3f, mass: f32, curl: vec3f, kick: vec3f }

var<storage> nodes: array<Node>;  // A rim of them holds no liquid.

// Particles that follow each other mostly share a cell, so a run of them adds to its nodes at once.
// Each node has NODE_SUMS `sums`: its momentum, and its mass.
fn splat_run(run: u32, grid: Grid, length_of_run: u32, count: u32, wave_speed: f32) {
    let end = min((run + 1) * length_of_run, count);
    var held: array<vec4f, 8>;
    for (var i = run * length_of_run; i < end; i++) {
        let cell = grid_cell(grid, position[i].xyz, 0);
        let next = grid_cell(grid, position[min(i + 1, end - 1)].xyz, 0);
        for (var which = 0; which < 8; which++) {
            let corner = cell_corner(grid, cell, which);
            held[which] += vec4f(velocity[i].xyz / wave_speed, 1) * corner.weight;
            if i + 1 == end || next.first != cell.first {
                let first = NODE_SUMS * u32(corner.node);
                add_to_sums(first, held[which].xyz);
                add_to_sum(first + 3, held[which].w);
                held[which] = vec4f();
            }
        }
    }
}

// Returns its momentum and mass.
fn average_node(node: u32) -> vec4f {
    let sum = vec4f(sums_at(NODE_SUMS * node), sum_at(NODE_SUMS * node + 3));
    nodes[node] = Node(sum.xyz / max(sum.w, 1e-20), sum.w, vec3f(), vec3f());
    return sum;
}

// Returns a node's velocity, or else |ω| on each axis.
fn node_values(node: u32, has_curl: bool) -> vec3f {
    return select(nodes[node].velocity, vec3f(length(nodes[node].curl)), has_curl);
}

fn difference(node: u32, stride: u32, has_curl: bool) -> vec3f {
    let low = node_values(node - stride, has_curl);
    let row = mat3x3f(low, node_values(node, has_curl), node_values(node + stride, has_curl));
    let masses = vec3f(nodes[node - stride].mass, nodes[node].mass, nodes[node + stride].mass);
    return change_over_cell(row, masses);
}

fn differences_at(grid: Grid, node: u32, has_curl: bool) -> mat3x3f {
    let along_x = difference(node, u32(grid.ny * grid.nz), has_curl);
    let along_y = difference(node, u32(grid.nz), has_curl);
    return mat3x3f(along_x, along_y, difference(node, 1, has_curl));
}

fn find_curl(node: u32, grid: Grid) {
    if nodes[node].mass > 0 {
        let d = differences_at(grid, node, false);
        nodes[node].curl = curl_of(d[0], d[1], d[2], grid.pitch);
    }
}

// `status.total` has the liquid's momentum and mass. Returns the kick's, for `add_confinement`.
fn find_confinement(node: u32, grid: Grid, strengths: vec2f, froudes: vec2f, scale: f32) -> vec4f {
    let mass = nodes[node].mass;
    if mass == 0 {
        return vec4f();
    }
    let gradient = transpose(differences_at(grid, node, true))[0];
    let froude = length(nodes[node].velocity - status.total.xyz / status.total.w);
    let kick = confinement(nodes[node].curl, gradient, froude, strengths, froudes) * scale;
    nodes[node].kick = kick;
    return vec4f(kick, 1) * mass;
}

// Kicks a particle, less the mean kick, so that the liquid gains no momentum.
fn add_confinement(i: u32, grid: Grid) {
    let cell = grid_cell(grid, position[i].xyz, 0);
    var kick = status.total.xyz / -status.total.w;
    for (var which = 0; which < 8; which++) {
        let corner = cell_corner(grid, cell, which);
        kick += nodes[corner.node].kick * corner.weight;
    }
    set_velocity(i, velocity[i].xyz + kick);
}

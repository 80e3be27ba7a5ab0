// Vorticity confinement (Zhu et al.; Fedkiw et al. 2001): the acceleration ε·(N × ω), with
// ω = ∇ × v and N = ∇|ω|/|∇|ω||, on a coarse grid. Speeds are over that of long waves.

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

// Returns a node's velocity, or else |ω| in the fourth lane.
fn node_values(node: u32, has_curl: bool) -> vec4f {
    if has_curl {
        return vec4f(0, 0, 0, length(nodes[node].curl));
    }
    return vec4f(nodes[node].velocity, 0);
}

// Returns the change over a cell. Each side counts by the liquid that it has.
fn difference(node: u32, stride: u32, has_curl: bool) -> vec4f {
    let before = min(nodes[node].mass, nodes[node - stride].mass);
    let after = min(nodes[node].mass, nodes[node + stride].mass);
    let here = node_values(node, has_curl);
    let change = (here - node_values(node - stride, has_curl)) * before
        + (node_values(node + stride, has_curl) - here) * after;
    return change / (before + after + 1e-9);
}

fn differences_at(grid: Grid, node: u32, has_curl: bool) -> mat3x4f {
    let along_x = difference(node, u32(grid.ny * grid.nz), has_curl);
    let along_y = difference(node, u32(grid.nz), has_curl);
    return mat3x4f(along_x, along_y, difference(node, 1, has_curl));
}

fn find_curl(node: u32, grid: Grid) {
    if nodes[node].mass > 0 {
        let d = differences_at(grid, node, false);
        nodes[node].curl = vec3f(d[1].z - d[2].y, d[2].x - d[0].z, d[0].y - d[1].x) / grid.pitch;
    }
}

// ε is in two parts, each of a strength that fades out at a Froude number. `status.total` has the
// liquid's momentum and mass. Returns the kick's, for `add_confinement`.
fn find_confinement(node: u32, grid: Grid, strengths: vec2f, froudes: vec2f, scale: f32) -> vec4f {
    let mass = nodes[node].mass;
    if mass == 0 {
        return vec4f();
    }
    let d = differences_at(grid, node, true);
    let gradient = vec3f(d[0].w, d[1].w, d[2].w);
    let froude = length(nodes[node].velocity - status.total.xyz / status.total.w) / froudes;
    let strength = dot(strengths, max(1 - froude * froude, vec2f()));
    let kick = cross(gradient, nodes[node].curl) * (strength * scale / (length(gradient) + 1e-12));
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

// Guides, which draw the liquid's velocity to their own.

struct ActiveGuide { grid: Grid, pose: Pose, velocity: Spatial, speeds: GuideSpeeds, lift: vec3f }

var<storage> guide_nodes: array<GuideNode>;

fn apply_guide(i: u32, guide: ActiveGuide, dt: f32) {
    let local = to_local(guide.pose, position[i].xyz);
    if is_ghost(i) || !is_in_grid(guide.grid, local) {
        return;
    }
    let cell = grid_cell(guide.grid, local, 0);
    var sum: GuideNode;
    for (var k = 0; k < 8; k++) {
        let corner = cell_corner(guide.grid, cell, k);
        sum.flow += guide_nodes[corner.node].flow * corner.weight;
        sum.weight += guide_nodes[corner.node].weight * corner.weight;
        sum.pull += guide_nodes[corner.node].pull * corner.weight;
    }
    let own = point_velocity(guide.velocity, position[i].xyz - guide.pose.origin);
    let aim = guide_aim(sum, guide.speeds, guide.pose, own);
    let v_i = velocity[i].xyz;
    set_velocity(i, guided_velocity(v_i, aim, sum.weight, guide.speeds.rate, guide.lift, dt));
}

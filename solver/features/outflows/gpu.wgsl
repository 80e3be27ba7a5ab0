// Removing the liquid that touches an outflow, or has left by an open side of the tank.

fn remove_outside(i: u32, inside: Box) {
    if !boxes_meet(inside, position[i].xyz, position[i].xyz) {
        remove(i);
    }
}

// Remove a particle that is within reach of an outflow's surface, or has just passed through it.
fn remove_touching(i: u32, tree: Tree, pose: Pose, dt: f32) {
    let end = to_local(pose, position[i].xyz);
    let start = to_local(pose, position[i].xyz - velocity[i].xyz * dt);
    if nearest(tree, end, OUTFLOW_REACH).face != NONE || first_hit(tree, start, end).share <= 1 {
        remove(i);
    }
}

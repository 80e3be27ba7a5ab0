// Force fields.

fn apply_field(i: u32, law: FieldLaw, pose: Pose, spacing: f32, dt: f32) {
    set_velocity(i, velocity_in_field(law, pose, position[i].xyz, velocity[i].xyz, spacing, dt));
}

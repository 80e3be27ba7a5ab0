// Force fields.

fn on_circle(angle: f32) -> vec2f {
    let near = angle - 2 * PI * round(angle / (2 * PI));
    return vec2f(cos(near), sin(near));
}

fn apply_field(i: u32, law: FieldLaw, pose: Pose, spacing: f32, dt: f32) {
    set_velocity(i, velocity_in_field(law, pose, position[i].xyz, velocity[i].xyz, spacing, dt));
}

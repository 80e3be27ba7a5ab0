// Force fields. Their values are in SI units, and a strength is an acceleration.

struct FieldForm { kind: u32, shape: u32, falloff: u32, side: f32, metres: f32 }

struct FieldValues {
    strength: f32,
    linear_drag: f32,
    drag: f32,
    size: f32,
    seed: f32,
    // Each is a power, a start and an end.
    falloff: vec3f,
    radial_falloff: vec3f,
}

// Blender's falloff: (1 + distance − start)^−power, and nothing past the end.
fn field_falloff(distance: f32, form: vec3f, unit: f32) -> f32 {
    return select(pow(1 + max(distance - form.y, 0) / unit, -form.x), 0, distance > form.z);
}

// The cosine and the sine. Devices promise them only within half a turn of 0.
fn on_circle(angle: f32) -> vec2f {
    let near = angle - 2 * PI * round(angle / (2 * PI));
    return vec2f(cos(near), sin(near));
}

// Shear waves about one unit long, whose sum has no divergence. Its RMS is 1.
fn turbulence(at: vec3f, seed: f32) -> vec3f {
    var sum = vec3f();
    for (var mode = 0.0; mode < TURBULENCE_MODES; mode += 1) {
        let z = (mode + 0.5) / TURBULENCE_MODES * 2 - 1;
        let angle = TURBULENCE_ANGLE * mode + seed;
        let direction = vec3f(on_circle(angle) * sqrt(1 - z * z), z);
        let across = cross(direction, vec3f(on_circle(TURBULENCE_POLARISATION * angle).yx, 0.5));
        let wave_number = TURBULENCE_WAVE_NUMBERS.x + TURBULENCE_WAVE_NUMBERS.y * mode;
        let phase = wave_number * dot(direction, at) + TURBULENCE_PHASE * angle;
        sum += normalize(across) * on_circle(phase).y;
    }
    return sum * sqrt(2.0 / TURBULENCE_MODES);
}

// v ← (v + f·a·dt) / (1 + f·(c₁ + c₂|v|)·dt), for the falloff f.
fn apply_field(i: u32, form: FieldForm, frame: Pose, values: FieldValues, spacing: f32, dt: f32) {
    let at = to_local(frame, position[i].xyz) * spacing;
    let radial = vec3f(at.xy, 0);
    let axial = vec3f(0, 0, at.z);
    let is_axial = form.shape == SHAPE_PLANE && form.kind != KIND_VORTEX;
    let from_extended = select(radial, axial, is_axial);
    let away = select(from_extended, at, form.shape == SHAPE_POINT);
    let reach = length(select(axial, away, form.falloff == FALLOFF_SPHERE));
    var share = field_falloff(reach, values.falloff, form.metres) * f32(form.side * at.z >= 0);
    if form.falloff == FALLOFF_TUBE {
        share *= field_falloff(length(radial), values.radial_falloff, form.metres);
    } else if form.falloff == FALLOFF_CONE {
        let angle = degrees(atan2(length(radial) + 1e-20, at.z));
        share *= field_falloff(angle, values.radial_falloff, 1);
    }
    var acceleration = vec3f();
    var damping = 0.0;
    if form.kind == KIND_FORCE {
        acceleration = away / (length(away) + 1e-12);
    } else if form.kind == KIND_GRAVITATION {
        acceleration = away * (form.metres * form.metres / pow(max(length(away), spacing), 3));
    } else if form.kind == KIND_WIND {
        acceleration = vec3f(0, 0, 1);
    } else if form.kind == KIND_VORTEX && form.shape == SHAPE_POINT {
        acceleration = vec3f(-at.y, at.x, 0) * length(at) / (length(radial) + 1e-12) / form.metres;
    } else if form.kind == KIND_VORTEX {
        let inward = radial * (share * values.strength / form.metres);
        acceleration = (vec3f(-at.y, at.x, 0) - inward) / form.metres;
        damping = select(0, dt, share > 0);
    } else if form.kind == KIND_TURBULENCE {
        acceleration = turbulence(at / values.size, values.seed);
    }
    let v_i = velocity[i].xyz;
    let kick = to_tank_axes(frame, acceleration) * (share * values.strength * dt / spacing);
    let slowing = share * dt * (values.linear_drag + values.drag * length(v_i) * spacing);
    set_velocity(i, (v_i + kick) / (1 + slowing + damping));
}

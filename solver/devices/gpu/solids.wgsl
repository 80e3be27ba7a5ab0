// Where the solids are and how they move. Solid 0 is the tank.

const TANK = 0u;

struct Solid {
    pose: Pose,
    earlier: Pose,  // at the step's start
    box: Box,  // round both placements
    velocity: Spatial,
    inverse_inertia: mat3x3f,  // along the tank's axes
    tree: Tree,
    sample_corner: vec3f,  // of its samples' grid
    first_sample: u32,
    inverse_mass: f32,  // 0 unless it is a free body
    friction: f32,
    adhesion: f32,
}

var<storage> solids: array<Solid>;

fn solid_count() -> u32 {
    return arrayLength(&solids);
}

fn is_free(solid: u32) -> bool {
    return solids[solid].inverse_mass > 0;
}

fn deforms(solid: u32) -> bool {
    return solids[solid].tree.velocities != 0;
}

fn velocity_at(solid: u32, point: vec3f) -> vec3f {
    return point_velocity(solids[solid].velocity, point - solids[solid].pose.origin);
}

fn jacobian_of(solid: u32, point: vec3f, push: vec3f) -> Spatial {
    return impulse_at(point - solids[solid].pose.origin, push);
}

fn response_to(solid: u32, impulse: Spatial) -> Spatial {
    return rigid_response(solids[solid].inverse_mass, solids[solid].inverse_inertia, impulse);
}

// Where the solids are and how they move. Solid 0 is the tank.

const TANK = 0u;

struct Box { low: vec3f, high: vec3f }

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

fn overlaps(box: Box, low: vec3f, high: vec3f) -> bool {
    return all(min(high, box.high) >= max(low, box.low));
}

fn velocity_at(solid: u32, point: vec3f) -> vec3f {
    return point_velocity(solids[solid].velocity, point - solids[solid].pose.origin);
}

// Jᵀ: the impulse on a solid of a push at a point.
fn jacobian_of(solid: u32, point: vec3f, push: vec3f) -> Spatial {
    return Spatial(push, cross(point - solids[solid].pose.origin, push));
}

// M⁻¹ times an impulse.
fn response_to(solid: u32, impulse: Spatial) -> Spatial {
    let angular = solids[solid].inverse_inertia * impulse.angular;
    return Spatial(impulse.linear * solids[solid].inverse_mass, angular);
}

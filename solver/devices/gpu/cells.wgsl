// Sorting the particles by grid cell. Rows of cells along x are hashed into a table that is about
// as long as the particles are many, so empty space costs no memory.

// A rim of empty cells lies round the liquid.
struct Cells { corner: vec3f, row: u32, sheet: u32, mask: u32 }

struct Moving { position: vec4f, velocity: vec4f }

var<storage> sorted_motion: array<Moving>;
var<storage> sorted_attributes: array<Attributes>;

fn cell_of(cells: Cells, x: vec3f) -> vec3u {
    return vec3u((x - cells.corner) / SUPPORT);
}

fn key_of(cells: Cells, cell: vec3u) -> u32 {
    return cell.x + ((cells.row * cell.y + cells.sheet * cell.z) & cells.mask);
}

fn count_particle(i: u32, cells: Cells) {
    enter_key(i, select(key_of(cells, cell_of(cells, position[i].xyz)), NONE, is_removed(i)));
}

fn file_particle(i: u32) {
    file_item(i, i);
}

fn sort_particle(i: u32) {
    if !is_removed(i) {
        let place = place_of(i, i);
        sorted_motion[place] = Moving(position[i], velocity[i]);
        sorted_attributes[place] = attributes[i];
    }
}

fn take_sorted(i: u32) {
    position[i] = sorted_motion[i].position;
    velocity[i] = sorted_motion[i].velocity;
    attributes[i] = sorted_attributes[i];
}

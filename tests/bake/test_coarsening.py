"""Coarsening meshes that the mesher made of particles which were laid out, and not simulated."""

from dataclasses import make_dataclass, replace
from functools import cache

import meshes
import numpy as np
import pytest
import splashes
from flotsam.bake.formats.layers import DROP, FREE, WALL, Surface
from flotsam.bake.layers.coarsening import clustering, collapsing, lattice, rings, survey, tiles
from flotsam.bake.layers.coarsening.coarsening import coarsened, light
from flotsam.bake.layers.making import LayerMaker
from flotsam.solver.frame import Frame
from flotsam.solver.geometry.bvh import contains
from flotsam.solver.geometry.mesh import Mesh, area_vectors, transform
from flotsam.solver.geometry.shapes import box, icosphere
from flotsam.solver.scene import Obstacle
from numba.core.dispatcher import Dispatcher
from scenes import pool

SPACING = 0.02
SIZE, DEPTH = (1.0, 0.8, 0.6), 0.2


def turned(axis, degrees, shift=(0, 0, 0), scale=1):
    cross = np.cross(np.eye(3), np.divide(axis, np.linalg.norm(axis)))
    angle = np.radians(degrees)
    matrix = np.eye(4)
    matrix[:3, :3] += np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
    matrix[:3, :3] *= scale
    matrix[:3, 3] = shift
    return matrix


CRATE = box((-0.15, -0.15, -0.3), (0.15, 0.15, 0.3)).transformed(
    turned((1, 2, 5), 35, (0.55, 0.4, 0.15))
)


def meshed(scene, points):
    points = points.astype(np.float32)
    frame = Frame(1, np.arange(len(points)), points, 0 * points, np.zeros((0, 4, 4)), {})
    maker = LayerMaker(scene)
    return maker.surface(maker.placed(frame))


def filling(size, spacing):
    counts = np.rint(np.divide(size, spacing)).astype(int)
    return (np.indices(counts).reshape(3, -1).T + 0.5) * spacing


@cache
def water(swell=0.0, has_crate=False, detail=1.5, seed=0):
    """Mesh a pool whose depth swells by this share, and whose particles lie a little askew."""
    points = filling((*SIZE[:2], DEPTH), SPACING)
    points[:, 2] *= 1 + swell * np.sin(14 * points[:, 0]) * np.cos(11 * points[:, 1])
    points += np.random.default_rng(seed).normal(0, 0.004 * SPACING, points.shape)
    obstacles = [Obstacle("Crate", CRATE)] * has_crate
    if has_crate:
        points = points[~contains(CRATE, points)]
    return meshed(pool(SIZE, DEPTH, SPACING, 1, (), obstacles, surface_detail=detail), points)


def mesh_of(surface):
    return Mesh(surface.vertices.astype(float), surface.triangles)


def rows_kept(fine, spacing=SPACING, blur=None):
    """Coarsen a surface, and find its rows by a column that is too even to matter."""
    number = 1 + np.arange(len(fine.vertices)) * 2.0**-40
    coarse = coarsened(replace(fine, vorticity=number), spacing, blur)
    return coarse, np.rint((coarse.vorticity - 1) * 2.0**40).astype(int)


def sampled(surface, values, points):
    """Interpolate values (v, ...) on the faces that are nearest to some points."""
    corners = mesh_of(surface).corners
    found = []
    for point in meshes.nearest_on(mesh_of(surface), points, SPACING)[1]:
        near = (corners.min(axis=1) < point + 1e-6) & (corners.max(axis=1) > point - 1e-6)
        faces = np.flatnonzero(near.all(axis=1))
        arms = corners[faces] - point
        parts = np.linalg.norm(np.cross(np.roll(arms, 1, 1), np.roll(arms, 2, 1)), axis=2)
        best = (parts.sum(axis=1) / np.linalg.norm(area_vectors(arms), axis=1)).argmin()
        found.append(parts[best] @ values[surface.triangles[faces[best]]] / parts[best].sum())
    return np.array(found)


def shading_normals(surface):
    corners = mesh_of(surface).corners
    ahead, behind = (np.roll(corners, way, axis=1) - corners for way in (-1, 1))
    areas = np.cross(ahead, behind)
    sizes = np.linalg.norm(areas, axis=2)
    angles = np.arctan2(sizes, (ahead * behind).sum(axis=2))
    normals = np.zeros((len(surface.vertices), 3))
    np.add.at(normals, surface.triangles, areas * (angles / sizes)[:, :, None])
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


def some(is_chosen, count=300):
    return np.random.default_rng(0).choice(np.flatnonzero(is_chosen), count, replace=False)


def is_inland(surface, margin=0.1):
    place = surface.vertices[:, :2]
    is_inside = ((place > margin) & (place < np.subtract(SIZE[:2], margin))).all(axis=1)
    return is_inside & (surface.kind == FREE)


def with_drops(surface, count, have_faces):
    ball = icosphere(0) if have_faces else Mesh(np.zeros((1, 3)), np.zeros((0, 3), int))
    centres = np.random.default_rng(0).uniform((0, 0, 0.3), SIZE, (count, 3))
    drops = Mesh.joined([Mesh(0.004 * ball.vertices + each, ball.triangles) for each in centres])
    added = len(drops.vertices)
    return Surface(
        np.concatenate([surface.vertices, drops.vertices], dtype=np.float32),
        np.concatenate([surface.triangles, drops.triangles + len(surface.vertices)]),
        np.concatenate([surface.velocity, drops.vertices], dtype=np.float32),
        np.append(surface.vorticity, np.ones(added, np.float32)),
        kind=np.append(surface.kind, np.full(added, DROP, np.uint32)),
    )


@pytest.mark.parametrize(
    ("spacing", "degrees", "distance"),
    [(0.02, 0, 0), (0.0005, 0, 0.3), (0.02, 31, -7), (0.5, 0, 3000), (0.1, 4, -400), (2, 77, 9000)],
)
def test_the_shape_is_kept_by_a_few_of_the_vertices(spacing, degrees, distance):
    matrix = turned((3, 1, 2), degrees, distance * np.array([1, -0.7, 0.1]), spacing / SPACING)
    fine = water(0.25, True)
    fine = replace(fine, vertices=transform(matrix, fine.vertices).astype(np.float32))
    coarse, rows = rows_kept(fine, spacing)
    assert (np.diff(rows) > 0).all()
    assert np.array_equal(coarse.vertices, fine.vertices[rows])
    assert np.array_equal(coarse.kind, fine.kind[rows])
    assert (np.bincount(coarse.kind)[:2] / np.bincount(fine.kind)[:2] < (0.55, 0.3)).all()
    assert meshes.is_manifold(mesh_of(coarse))
    assert len(np.unique(coarse.triangles)) == len(rows)

    before, after = (mesh_of(each).transformed(np.linalg.inv(matrix)) for each in (fine, coarse))
    assert after.signed_volume == pytest.approx(before.signed_volume, rel=1e-3)
    gaps = meshes.nearest_on(after, before.vertices, SPACING)[0] / SPACING
    assert gaps[fine.kind == FREE].max() < 0.08
    assert gaps[fine.kind == WALL].max() < 0.005
    walls = Mesh.joined([box((0, 0, 0), SIZE), Mesh(CRATE.vertices, CRATE.triangles[:, ::-1])])
    assert meshes.inward_faces(after, walls, SPACING) == 0
    kinds = fine.kind[fine.triangles]
    assert np.isin(fine.triangles[kinds.min(axis=1) != kinds.max(axis=1)], rows).all()


def test_a_slanted_crate_takes_few_vertices():
    fine = water(0.25, True)
    counts = [
        np.isfinite(meshes.nearest_on(CRATE, each.vertices.astype(float), 0.02 * SPACING)[0]).sum()
        for each in (fine, coarsened(fine, SPACING))
    ]
    assert counts[1] < 0.5 * counts[0]


@pytest.mark.parametrize(
    ("swell", "degrees", "share"), [(0, 0.3, 0.3), (0.03, 0.6, 0.4), (0.25, 4, 0.5)]
)
def test_shading_normals_are_kept(swell, degrees, share):
    fine = water(swell)
    coarse = coarsened(fine, SPACING)
    rows = some(is_inland(fine))
    normals = sampled(coarse, shading_normals(coarse), fine.vertices[rows].astype(float))
    errors = np.linalg.norm(np.cross(normals, shading_normals(fine)[rows]), axis=1)
    assert np.degrees(errors.max()) < degrees
    assert is_inland(coarse).sum() < share * is_inland(fine).sum()


@pytest.mark.parametrize("detail", [1, 1.5, 2])
@pytest.mark.parametrize("shift", [0, 0.618, 0.1, 777.77])
def test_calm_water_keeps_the_same_faces_from_frame_to_frame(detail, shift):
    """The shift is in lattice steps. The water is curved, and not calm, near the walls."""
    frames = []
    for seed in range(2):
        fine = water(detail=detail, seed=seed)
        moved = fine.vertices + np.float32(shift * SPACING / detail)
        coarse, rows = rows_kept(replace(fine, vertices=moved))
        faces = rows[coarse.triangles]
        is_calm = is_inland(fine, 8 * SPACING)
        frames.append(fine.vertices[faces[is_calm[faces].all(axis=1)], :2].mean(axis=1))
        assert 0.3 < len(frames[-1]) / is_calm.sum() < 0.55
    assert frames[0].shape == frames[1].shape
    gaps = np.abs(frames[0][:, None] - frames[1]).max(axis=2).min(axis=1)
    assert gaps.max() < 0.02 * SPACING


@pytest.mark.parametrize(
    ("name", "kind", "height", "error"),
    [
        ("foam", FREE, 1, 0.08),
        ("aeration", WALL, 1, 0.08),
        ("color", WALL, 1, 0.02),
        ("velocity", FREE, 3, 0.36),
        ("added_later", FREE, 1e-3, 2e-5),
        ("added_later", WALL, 50, 1),
    ],
)
def test_a_spot_in_a_column_is_kept(name, kind, height, error):
    fine = water()
    centre = (0.43, 0.37, DEPTH * (kind == FREE))
    away = np.linalg.norm(fine.vertices - centre, axis=1) / SPACING
    spot = (height * np.exp(-((away / 2) ** 2))).astype(np.float32)
    column = np.outer(spot, np.float32([0, 1, 0.5])) if name in ("color", "velocity") else spot
    later = make_dataclass("Later", [("added_later", object, None)], bases=(Surface,), frozen=True)
    coarse = coarsened(later(**vars(fine) | {name: column}), SPACING)
    rows = some(away < 8)
    found = sampled(coarse, getattr(coarse, name), fine.vertices[rows].astype(float))
    assert np.abs(found - column[rows]).max() < error
    assert len(coarse.vertices) < len(coarsened(fine, SPACING).vertices) + 400


def test_velocity_on_a_wall_takes_no_vertices():
    fine = water()
    noise = np.random.default_rng(0).normal(size=fine.velocity.shape).astype(np.float32)
    is_floor = fine.vertices[:, 2:] < 0.5 * DEPTH
    stirred = coarsened(replace(fine, velocity=noise * is_floor), SPACING)
    assert np.array_equal(stirred.vertices, coarsened(fine, SPACING).vertices)


def test_the_border_between_two_labels_is_kept():
    fine = water()
    source = (fine.vertices @ (1, 0.3, 0) > 0.6).astype(np.uint32)
    coarse, rows = rows_kept(replace(fine, source=source))

    def border(faces):
        return faces[np.ptp(source[faces], axis=1) > 0]

    assert np.array_equal(border(rows[coarse.triangles]), border(fine.triangles))


def test_a_ball_keeps_its_volume():
    ball = icosphere(5)
    still = np.zeros((len(ball.vertices), 3), np.float32)
    fine = Surface((18 * ball.vertices).astype(np.float32), ball.triangles, still, still[:, 0])
    coarse = coarsened(fine, 1)
    assert len(coarse.vertices) < 0.7 * len(fine.vertices)
    assert mesh_of(coarse).signed_volume == pytest.approx(mesh_of(fine).signed_volume, rel=1e-3)


@pytest.mark.parametrize("blur", [0, 2])
def test_no_gap_opens_in_a_glass(blur):
    scene = splashes.wine(frames=1)
    points = filling(scene.tank.size, scene.spacing)
    fine = meshed(scene, points[contains(scene.liquids[0].mesh, points)])
    coarse = coarsened(fine, scene.spacing, np.full(len(fine.vertices), blur))
    gaps = [
        meshes.gap_share(mesh_of(each), splashes.LINING, scene.spacing) for each in (fine, coarse)
    ]
    assert gaps[1] < gaps[0] + 0.001
    assert len(coarse.vertices) < 0.9 * len(fine.vertices)


@pytest.mark.parametrize("blur", [0, 8])
@pytest.mark.parametrize("side", ["top", "bottom"])
def test_an_open_mesh_keeps_a_band_along_its_boundary(side, blur):
    fine = water(0.03)
    is_shown = is_inland(fine, 0.05) if side == "top" else fine.vertices[:, 2] < 0.3 * DEPTH
    fine = replace(fine, triangles=fine.triangles[is_shown[fine.triangles].all(axis=1)])
    coarse, rows = rows_kept(fine, blur=np.full(len(fine.vertices), blur))
    edges = np.sort(np.stack([fine.triangles, np.roll(fine.triangles, 1, 1)], 2).reshape(-1, 2))
    edges, uses = np.unique(edges, axis=0, return_counts=True)
    boundary = fine.vertices[np.unique(edges[uses == 1])]
    inset = np.linalg.norm(fine.vertices[is_shown, None] - boundary, axis=2).min(axis=1)
    band = np.flatnonzero(is_shown)[inset < 5 * SPACING]
    faces = rows[coarse.triangles]
    assert np.array_equal(*(f[np.isin(f, band).any(axis=1)] for f in (faces, fine.triangles)))
    assert len(faces) < 0.8 * len(fine.triangles)


def test_a_sea_keeps_its_calm_vertices_for_the_oceans_short_waves():
    fine = water()
    coarse = coarsened(replace(fine, sea_share=np.ones(len(fine.vertices), np.float32)), SPACING)
    assert is_inland(coarse).sum() == is_inland(fine).sum() > 0


@pytest.mark.parametrize("have_faces", [False, True])
def test_drops_pass_through(have_faces):
    fine = with_drops(water(0.25), 40, have_faces)
    coarse = coarsened(fine, SPACING, np.full(len(fine.vertices), 8))
    for name in ("vertices", "velocity", "vorticity"):
        assert np.array_equal(*(getattr(s, name)[s.kind == DROP] for s in (fine, coarse)))
    corners = (mesh_of(s).corners[s.kind[s.triangles[:, 0]] == DROP] for s in (fine, coarse))
    assert np.array_equal(*corners)
    assert (np.diff(1 * (coarse.kind == DROP)) >= 0).all()


def test_a_surface_may_be_empty_or_all_drops():
    nothing = Surface(**{k: v[:0] for k, v in vars(water()).items() if v is not None})
    assert len(light(coarsened(nothing, SPACING), SPACING, 100).vertices) == 0
    drops = coarsened(with_drops(nothing, 500, False), SPACING)
    assert len(drops.vertices) == 500
    assert 30 < len(light(drops, SPACING, 100).vertices) <= 100


def test_blur_takes_vertices_gradually():
    fine = water(0.25, True)
    counts = []
    for blur in (0, 0.01, 0.5, 1, 1.5, 2, 3, 4, 6, 8):
        coarse = mesh_of(coarsened(fine, SPACING, np.full(len(fine.vertices), blur)))
        counts.append(len(coarse.vertices))
        assert meshes.is_manifold(coarse)
        gaps = meshes.nearest_on(coarse, fine.vertices.astype(float), 2 * SPACING)[0] / SPACING
        assert gaps.max() < 0.08 + 0.15 * blur
    shares = np.divide(counts[1:], counts[:-1])
    assert shares[0] > 0.98
    assert ((shares > 0.5) & (shares < 1.02)).all()
    assert counts[-1] < 0.05 * len(fine.vertices)
    middles = coarse.corners.mean(axis=1)
    assert meshes.nearest_on(CRATE, middles[contains(CRATE, middles)], 1)[0].max() < 0.5 * SPACING


def test_blur_acts_only_where_it_is():
    fine = water(0.25)
    blur = 8 * (fine.vertices[:, 0] * 4 - 2).clip(0, 1)
    sharp, blurred = (coarsened(fine, SPACING, each) for each in (None, blur))
    near = [s.vertices[(s.vertices[:, 0] < 0.35) & (s.kind == FREE)] for s in (sharp, blurred)]
    assert np.array_equal(*near)
    assert (blurred.vertices[:, 0] > 0.75).sum() < 0.3 * (sharp.vertices[:, 0] > 0.75).sum()


@pytest.mark.parametrize("most", [300, 1000, 2500])
@pytest.mark.parametrize("have_faces", [False, True])
def test_a_light_surface_fits_its_budget(most, have_faces):
    body = coarsened(water(0.25, True), SPACING)
    rough = light(with_drops(body, 1000, have_faces), SPACING, most)
    assert 0.5 * most < len(rough.vertices) <= most
    assert (rough.kind == DROP).any() != have_faces
    assert (rough.kind[rough.triangles] != DROP).all()
    assert len(rough.velocity) == len(rough.vertices)
    assert mesh_of(rough).signed_volume == pytest.approx(mesh_of(body).signed_volume, rel=0.25)


def test_a_light_surface_is_steady():
    first, second = (light(coarsened(water(seed=k), SPACING), SPACING, 600) for k in range(2))
    gaps = np.linalg.norm(first.vertices[:, None] - second.vertices, axis=2).min(axis=1)
    assert np.quantile(gaps[first.kind == FREE], 0.9) < 0.05 * SPACING


def test_other_types_and_layouts_give_the_same_mesh_and_no_more_code():
    fine = water(0.25)
    fine = replace(fine, velocity=fine.vertices**2)
    odd = replace(
        fine,
        vertices=np.asfortranarray(fine.vertices, float),
        triangles=fine.triangles.astype(np.int64),
        velocity=np.broadcast_to(fine.velocity, fine.velocity.shape),
        kind=fine.kind.astype(np.uint8),
    )
    blur = np.ones(len(fine.vertices), int)
    both = [light(coarsened(each, SPACING, blur), SPACING, 500) for each in (fine, odd)]
    assert np.array_equal(both[0].triangles, both[1].triangles)
    for module in (clustering, collapsing, lattice, rings, survey, tiles):
        for name, each in vars(module).items():
            if isinstance(each, Dispatcher) and not each.targetoptions.get("no_cpython_wrapper"):
                assert len(each.signatures) == 1, name

"""Measure the layers: `layers.py [splashes | crown | streams | glass | points]...`."""

import resource
import sys
import tempfile
import time
from pathlib import Path

import meshes
import numpy as np
import splashes
from flotsam import Cache
from flotsam.bake.formats.ply import write_ply
from flotsam.bake.store.bakes import create_bake
from flotsam.bake.worker.writer import FrameWriter
from flotsam.solver.geometry.mesh import Mesh
from flotsam.solver.simulation import Simulation
from report import table

_RUNNING = {"P": 9, "F": 22}  # By a scene's initial: a frame before its front meets anything.


def baked(folder, scene):
    own = Path(tempfile.mkdtemp(dir=folder))
    Simulation(scene).run(FrameWriter(create_bake(own, scene)))
    return Cache(own)


def splash_row(folder, name, scene):
    cache, spacing = baked(folder, scene), scene.spacing
    volumes, widths, inward, seen, is_closed = [], [], 0, [], True
    for frame in cache.frames:
        mesh = meshes.mesh_of(cache, frame)
        volumes.append(1000 * mesh.signed_volume / cache.stats(frame)["litres"] - 1)
        widths.append(meshes.drop_widths(mesh, spacing))
        inward += meshes.inward_faces(mesh, meshes.walls_of(scene, cache, frame), spacing)
        is_closed &= meshes.is_manifold(mesh)
        seen.append(meshes.foam_seen(cache, frame))
    widths, seen = np.concatenate(widths), np.array(seen)
    shares = np.divide(*seen[seen[:, 1] >= 100].T)
    front = (
        f"{meshes.front_foam(cache, _RUNNING[name[0]], spacing):.2f}" if name[0] in _RUNNING else ""
    )
    drops = f"{np.median(widths):.2f}", f"{meshes.commonest_share(widths):.0%}"
    volume = f"{min(volumes):+.1%} to {max(volumes):+.1%}"
    return name, spacing, *drops, volume, inward, is_closed, f"{shares.min():.1%}", front


def violent(folder):
    scenes = {
        "Pillar": splashes.pillar(use_whitewater=True),
        "Pillar, ten times the size": splashes.pillar(1.2, size=10, use_whitewater=True),
        "Flood among crates": splashes.flood(use_whitewater=True),
        "Wake": splashes.wake(use_whitewater=True),
    }
    header = ["scene", "spacing, m", "median drop, spacings", "commonest size", "volume"]
    header += ["inward faces", "closed", "foam seen, worst frame", "foam on the front"]
    table("Splashes", header, (splash_row(folder, *each) for each in scenes.items()))


def crown(folder):
    cache, rows = baked(folder, splashes.crown()), []
    heights = np.arange(0.0205, 0.06, 0.0005)  # From above the ball, which lies on the bottom.
    for frame in (15, 20, 25):
        mesh = meshes.largest_piece(meshes.mesh_of(cache, frame))
        is_met = meshes.crown_wall(mesh, (0.06, 0.06), 0.05, heights)
        whole = heights[is_met.all(axis=1).argmin() - 1]
        rim = np.median(heights[len(heights) - 1 - is_met[::-1].argmax(axis=0)])
        rows.append((frame, *(f"{1000 * (each - 0.012):.1f}" for each in (whole, rim))))
    title = f"A crown of {len(cache.particles(1).id):,} particles"
    table(title, ["frame", "unbroken all round, mm", "median height of the rim, mm"], rows)


def streams(folder):
    rows = []
    for radius in (0.009, 0.006, 0.0045, 0.0035, 0.002):
        cache = baked(folder, splashes.honey(radius=radius))
        radii = meshes.stream_radii(meshes.mesh_of(cache, 12), np.linspace(0.01, 0.11, 200))
        rows.append((f"{radii[0] / 0.0015:.1f}", f"{meshes.ripple(radii):.1%}"))
    table("Honey", ["least radius, spacings", "greatest ripple"], rows)


def glass(folder):
    rows = []
    for coarse in (1, 2):
        cache = baked(folder, scene := splashes.wine(coarse))
        every = [meshes.mesh_of(cache, frame) for frame in cache.frames]
        gaps = [meshes.gap_share(mesh, splashes.LINING, scene.spacing) for mesh in every]
        depth = max(depth_in_glass(mesh) for mesh in every)
        rows.append((scene.spacing, f"{np.mean(gaps):.2%}", f"{max(gaps):.2%}", f"{depth:.2f}"))
    table("Wine", ["spacing, m", "gap, mean", "gap, worst frame", "deepest in 1 mm, mm"], rows)


def depth_in_glass(mesh: Mesh):
    _, place, outward = meshes.nearest_on(splashes.LINING, mesh.vertices, 0.003)
    return 1000 * ((mesh.vertices - place) * outward).sum(axis=1).max()


def points(folder, count=10_000_000):
    """Render `count` whitewater points, in place of a small bake's own."""
    import bpy
    import flotsam
    from flotsam.examples import add_example
    from flotsam.examples.demo import render_still, set_up_render

    flotsam.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    settings = add_example(bpy.context, "crates").flotsam.domain
    settings.cache_dir, settings.spacing, settings.frame_end = str(folder), 0.2, 2
    bpy.ops.flotsam.bake()
    cache, random = Cache(folder), np.random.default_rng(0)
    place = random.uniform((4, 0, 0), (9, 4, 0.5), (count, 3))
    columns = dict(zip("xyz", place.T, strict=True))
    columns |= {name: random.normal(size=count) for name in ("vx", "vy", "vz")}
    columns |= {"kind": np.arange(count) % 3, "life": np.ones(count), "size": np.full(count, 1e-3)}
    write_ply(
        cache.folder / cache.layers["whitewater"] / "2.ply",
        {name: each.astype(np.float32) for name, each in columns.items()},
    )
    del place, columns
    set_up_render(bpy.context.scene, range(1, 3))
    started = time.perf_counter()
    render_still(bpy.context.scene, 2, folder / "points.png")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    row = f"{count:,}", f"{time.perf_counter() - started:.0f}", f"{peak:.1f}"
    table("A render of 960 × 540, with motion blur", ["points", "s", "GiB"], [row])


PARTS = {"splashes": violent, "crown": crown, "streams": streams, "glass": glass, "points": points}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch))

"""The particles' archive, and the narrow types of the files that are shown."""

import numpy as np
import pytest
from flotsam.bake.formats import codes
from flotsam.bake.formats.layers import WHITEWATER, Whitewater
from flotsam.bake.formats.particles import (
    archive_path,
    has_particles,
    read_particles,
    rounded,
    steps_for,
    write_particles,
)
from flotsam.bake.formats.ply import read_ply, write_ply


def cloud(count, spacing, origin, speed):
    random = np.random.default_rng(count)
    position = (origin + spacing * random.uniform(-300, 300, (count, 3))).astype(np.float32)
    return {
        "id": np.sort(random.choice(2**32, count, replace=False)).astype(np.uint32),
        "position": position,
        "velocity": (speed * random.normal(size=(count, 3))).astype(np.float32),
        "source": random.integers(0, 700, count).astype(np.uint32),
        "color": random.random((count, 3), np.float32),
        "age": random.random(count, np.float32),
        "rest_position": position[::-1],
    }


@pytest.mark.parametrize("count", [0, 1, 16_384, 16_385, 40_000])
@pytest.mark.parametrize(
    ("spacing", "origin", "speed"),
    [(0.0004, 0, 0), (0.0113, -3, 0.01), (0.02, 1000, 3), (0.7, 1e5, 400), (0.001, 1e6, 1)],
)
def test_particles_come_back_within_a_hundredth_of_a_spacing(
    count, spacing, origin, speed, tmp_path
):
    given = cloud(count, spacing, origin, speed)
    steps = steps_for(given, spacing, 1 / 24)
    write_particles(tmp_path, -2, columns := rounded(given, steps), steps)
    read = read_particles(tmp_path, -2)
    for name, values in columns.items():
        assert getattr(read, name).tobytes() == values.tobytes()
    for name in ("position", "rest_position"):
        gaps = np.linalg.norm(getattr(read, name) - given[name], axis=1)
        assert gaps.max(initial=0) < 0.01 * spacing
    assert np.abs(read.velocity - given["velocity"]).max(initial=0) / 24 < 0.025 * spacing
    assert np.abs(read.color - given["color"]).max(initial=0) < 1e-5
    assert all(np.array_equal(getattr(read, e), given[e]) for e in ("id", "source", "age"))


def test_any_changed_byte_and_any_cut_is_found(tmp_path):
    given = cloud(5, 0.02, 0, 1)
    steps = steps_for(given, 0.02, 1 / 24)
    write_particles(tmp_path, 1, rounded(given, steps), steps)
    good = (path := archive_path(tmp_path, 1)).read_bytes()
    assert has_particles(tmp_path, 1)
    for place in (*range(40), *range(40, len(good), 7)):
        path.write_bytes(good[:place] + bytes([good[place] ^ 4]) + good[place + 1 :])
        with pytest.raises((ValueError, TypeError)):
            read_particles(tmp_path, 1)
        path.write_bytes(good[:place])
        assert not has_particles(tmp_path, 1, by_length=True)


@pytest.mark.parametrize(
    ("code", "low", "high"), [(codes.SIGNED, 0.05, 2000), (codes.POSITIVE, 5e-5, 1e6)]
)
def test_a_code_with_a_knee_keeps_its_share_of_error_over_its_range(code, low, high):
    values = np.geomspace(low, high, 5000)
    assert np.abs(code.decode(code.encode(values)) / values - 1).max() < 2.2e-4


@pytest.mark.parametrize("name", ["SIGNED", "POSITIVE", "SHARE", "FINE_SHARE", "DIRECTION"])
def test_a_value_that_was_read_is_stored_as_it_was_and_none_wraps_round(name):
    code = getattr(codes, name)
    limits = np.iinfo(code.dtype)
    every = np.arange(limits.min, limits.max + 1)
    assert np.array_equal(code.encode(code.decode(every)), every)
    assert code.encode(np.array([-1e12, 0, 1e12])).tolist() == [limits.min, 0, limits.max]


def test_whitewater_is_rounded_in_memory_as_its_file_rounds_it(tmp_path):
    random = np.random.default_rng(0)
    points = Whitewater(*random.normal(size=(2, 50, 3)), np.arange(50) % 3, *random.random((2, 50)))
    WHITEWATER.write(tmp_path / "1.ply", vars(points))
    read = WHITEWATER.read(tmp_path / "1.ply")
    for name, values in vars(WHITEWATER.rounded(points)).items():
        assert np.array_equal(getattr(read, name), values)
    assert read_ply(tmp_path / "1.ply")[0].itemsize == 23


@pytest.mark.parametrize("count", [2**16, 2**16 + 1])
def test_a_face_can_name_the_last_vertex(count, tmp_path):
    triangles = np.array([[0, count - 2, count - 1]])
    write_ply(tmp_path / "1.ply", dict.fromkeys("xyz", np.zeros(count, np.float32)), triangles)
    assert np.array_equal(read_ply(tmp_path / "1.ply")[1], triangles)

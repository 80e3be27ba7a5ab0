"""The estimate of a bake's time."""

import pytest
from flotsam.bake.timing import TIMINGS, note_bake, seconds_for, work_of
from scenes import dam, pool

COARSE, FINE = work_of(dam(0.02, 100)), work_of(dam(0.005, 100))
OTHER = work_of(pool((50, 50, 10), 3, 0.3, method="PBF"))


@pytest.fixture(autouse=True)
def _own_record(monkeypatch):
    """The variable would win over each test's own folder."""
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)


def test_finer_longer_and_pre_rolled_bakes_take_longer():
    assert 50 < FINE.seconds / COARSE.seconds < 4**4
    for more in (dam(0.005, 200), dam(0.005, 100, pre_roll=100 / 24)):
        assert 1.3 < work_of(more).seconds / FINE.seconds < 2


def test_it_goes_by_this_machines_bakes_on_the_device_and_most_by_like_ones(tmp_path):
    assert seconds_for(COARSE, "CPU", tmp_path) is None
    note_bake(COARSE, "CPU", 3 * COARSE.seconds, tmp_path)
    assert seconds_for(FINE, "CPU", tmp_path) == pytest.approx(3 * FINE.seconds)
    assert seconds_for(FINE, "GPU", tmp_path) is None
    note_bake(OTHER, "CPU", 12 * OTHER.seconds, tmp_path)
    assert seconds_for(COARSE, "CPU", tmp_path) == pytest.approx(3 * COARSE.seconds, rel=0.05)


@pytest.mark.parametrize("content", ["", "{}", "[1]", '[["CPU", 1, [1]]]', '[["CPU", -1, []]]'])
def test_a_damaged_record_begins_anew(tmp_path, content):
    (tmp_path / TIMINGS).write_text(content, encoding="utf-8")
    assert seconds_for(COARSE, "CPU", tmp_path) is None
    note_bake(COARSE, "CPU", 10, tmp_path)
    assert seconds_for(COARSE, "CPU", tmp_path) == pytest.approx(10)

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from icm import ICM

NAMES = np.array(["low", "mid", "high"])  # not in sorted order


def test_a_saved_measure_votes_and_learns_on_as_before(past, new, tmp_path):
    ids = [f"café {i}" for i in range(1500)]
    measure = ICM(memory_size=300, classes=NAMES, feature_weights=np.arange(1, 6))
    measure.fit(past.X, NAMES[past.predicted], NAMES[past.truth], past.scores, ids=ids)
    measure.save(tmp_path / "saved")
    results = []
    for each in measure, ICM.load(tmp_path / "saved"):
        query = new.X[:3], NAMES[new.predicted[:3]], new.scores[:3]
        before = [why.cases for why in each.explain(*query)]
        each.partial_fit(new.X, NAMES[new.predicted], NAMES[new.truth], new.scores)
        results.append((before, each.certainty(*query).tolist()))
    assert results[0] == results[1]
    assert [path.name for path in tmp_path.iterdir()] == ["saved"]


def test_damaged_foreign_and_newer_files_are_refused(fitted, tmp_path, monkeypatch):
    path = tmp_path / "icm.npz"
    fitted.save(path)
    whole = path.read_bytes()
    flipped = whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]
    for content in b"", b"text", whole[:-100], flipped:
        path.write_bytes(content)
        with pytest.raises(ValueError, match="not a saved ICM"):
            ICM.load(path)
    with monkeypatch.context() as patch:
        patch.setattr("icm._archive.VERSION", 2)
        fitted.save(path)
    with pytest.raises(ValueError, match="version 2"):
        ICM.load(path)


def test_a_flipped_bit_is_refused_or_harmless(past, tmp_path):
    measure, path = ICM(memory_size=20, classes=range(3)).fit(*past), tmp_path / "icm.npz"
    measure.save(path)
    whole, query, refused = path.read_bytes(), past.rows(slice(9)).query, 0
    for bit in np.random.default_rng(0).integers(8 * len(whole), size=200).tolist():
        damaged = bytearray(whole)
        damaged[bit // 8] ^= 1 << bit % 8
        path.write_bytes(damaged)
        try:
            assert (ICM.load(path).certainty(*query) == measure.certainty(*query)).all()
        except ValueError as error:
            assert "damaged" in str(error)
            refused += 1
    assert refused > 100


def test_loading_and_voting_import_no_heavy_library(fitted, tmp_path):
    fitted.save(tmp_path / "icm.npz")
    script = (
        "import sys, icm; icm.ICM.load(sys.argv[1]).explain([[0] * 5], [0], [[1, 0, 0]]);"
        "print({'sklearn', 'pandas', 'pydantic'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script, tmp_path / "icm.npz"]).strip()
        == b"set()"
    )


@pytest.mark.parametrize(
    ("ids", "first"),
    [
        (pd.date_range("2020", periods=50, tz="UTC"), "2020-01-01 00:00:00+00:00"),
        (pd.MultiIndex.from_product([["x", "y"], range(25)]), "('x', 0)"),
    ],
)
def test_any_index_can_be_saved_as_ids(outputs, tmp_path, ids, first):
    cases = outputs(50)
    ICM().fit(*cases, ids=ids).save(tmp_path / "saved")
    assert ICM.load(tmp_path / "saved").partial_fit(*cases).memory_.ids[0] == first

import json

import numpy as np
import pytest
from scipy.stats import norm

from agent.paper import positioning, synthetic
from agent.paper.accuracy import Draw, Outputs, hits, score
from agent.paper.reproduction import claims
from icm import PublishedICM


def test_acc_counts_certain_and_right_and_uncertain_and_wrong():
    found = hits(np.array([0.9, 0.9, 0.1, 0.1, 0.5]), np.array([True, False, True, False, True]))
    assert found.tolist() == [True, False, False, True, False]


def test_a_narrow_kernel_is_perfect_on_its_memory_and_poor_held_out():
    def outputs(seed):
        random = np.random.default_rng(seed)
        truth, scores = (random.random(800) < 0.3).astype(int), np.tile([0.7, 0.3], (800, 1))
        return Outputs(random.random((800, 2)), 0 * truth, truth, scores, np.arange(800))

    draws = [Draw.fit(PublishedICM(sigma=1e-5, random_state=i), outputs(i)) for i in range(4)]
    result = score(draws, outputs(9))
    assert result["on_memory"]["published"]["mean"] == 1
    assert result["held_out"]["always"]["mean"] == pytest.approx(outputs(9).right.mean())
    sides = {name: lead["side"] for name, lead in result["leads"].items()}
    assert (sides["on_memory"], sides["over_always"]) == ("above", "below")


def best_accuracy(spread, noise):
    """The Bayes accuracy: both coordinates keep their sign or both change it, less the flips."""
    kept = norm.cdf(1 / spread)
    clean = kept**2 + (1 - kept) ** 2
    return clean * (1 - noise) + (1 - clean) * noise


def test_a_claim_holds_only_if_it_does_everywhere():
    def result(*sides):
        readings = zip(("on_memory", "held_out", "over_always"), sides, strict=True)
        return {"leads": {reading: {"side": side} for reading, side in readings}}

    found = claims([result("above", "above", "level"), result("above", "level", "below")], None)
    assert [claim["verdict"] for claim in found] == ["holds", "holds in part", "does not hold"]


def test_the_command_writes_both_experiments(dpwatch, tmp_path, monkeypatch):
    monkeypatch.setattr(synthetic, "SETS", synthetic.SETS[:2])
    monkeypatch.setattr(synthetic, "_MAP_PIXELS", 20)
    monkeypatch.setattr(positioning, "SIZES", (5, 20, 50))
    outcome = dpwatch("reproduce", "--days", 6, "--draws", 2, "--out", tmp_path / "paper")
    assert outcome.code == 0, outcome.err
    report = json.loads((tmp_path / "paper" / "reproduction.json").read_bytes())
    for each in report["synthetic"]:
        assert each["accuracy"] == pytest.approx(
            best_accuracy(each["spread"], each["noise"]), abs=0.04
        )
        assert each["kept"] == 350
    assert [point["kept"] for point in report["dp"]["curve"]] == [5, 20, 50]
    verdicts = {claim["verdict"] for claim in report["claims"] if claim["experiment"] == "DP"}
    assert verdicts == {"too few cases"}
    page = (tmp_path / "paper" / "report.html").read_text("utf-8")
    assert page.count("<img") == 2
    assert "96.59%" in page
    assert "--overwrite" in dpwatch("reproduce", "--out", tmp_path / "paper").err

import numpy as np
import pandas as pd
import pytest

import agent
import dpsim
from weather_data.clock import MINUTE


def test_the_exported_advice_is_the_advisors_at_every_change_and_between(
    eventful, bundled, tmp_path, monkeypatch
):
    monkeypatch.setattr("agent.replay.export.PIECE", 100)  # so that pieces must be joined
    start, path = eventful.start + 37, tmp_path / "x.parquet"
    agent.export_advice(eventful, path, start, names=["drift"], advisor=bundled)
    table = pd.read_parquet(path)
    changes = np.flatnonzero(table["advice"].to_numpy()[1:] != table["advice"].to_numpy()[:-1])
    assert np.count_nonzero((start + changes + 1) % MINUTE) >= 3  # guards trip between minutes

    watch, figures = bundled.watch(eventful), 0
    for row in sorted({*changes, *(changes + 1), *range(0, len(table), 4001)}):
        advice, exported = watch.advise(start + row), table.iloc[row]
        assert exported["advice"] == advice.verdict.text
        if advice.risk is not None:
            figures += 1
            assert exported["risk"] == pytest.approx(advice.risk, rel=1e-4)
            assert exported["certainty"] == advice.level.name.lower()
    assert figures > 10


def test_a_real_ships_advice_is_marked_as_what_it_would_have_been(eventful, dpwatch, tmp_path):
    bridge = [name for name, channel in eventful.channels.items() if not channel["truth"]]
    samples = eventful.read(eventful.start, eventful.start + 90 * MINUTE, bridge)
    log = dpsim.Recording(eventful.vessel, eventful.start, samples).save_log(tmp_path / "ship")
    done = dpwatch("export", log.path, "--advice", "--out", tmp_path / "x.csv")
    table = pd.read_csv(tmp_path / "x.csv")

    assert "what the advice would have been" in done.out
    assert set(table["advice"]) == {"no advice", "stay", "would allow leave"}
    assert set(table["hypothetical"]) == {"yes"}

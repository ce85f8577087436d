"""The ship's own record: fair, bounded, without foresight, and the same by every route."""

import numpy as np
import pytest

import dpsim
from agent import Advisor, Level, features
from agent.advice import advisor, record
from agent.predictor import cases
from agent.predictor.model import Model
from dpsim.simulation import prepare
from weather_data import Weather
from weather_data.clock import DAY, HOUR, MINUTE


class Hopeful(Model):
    """A model whose odds of passing 5 m are a tenth of what they should be."""

    def bands(self, minutes):
        bands = super().bands(minutes)
        bands[:, self.header.edges.index(5) + 1 :] /= 10
        return bands / bands.sum(axis=1, keepdims=True)


@pytest.fixture(scope="module")
def hopeful(bundled):
    return Hopeful(**vars(bundled.model))


@pytest.fixture(scope="module")
def minutes(small_log):
    return features.minutes(small_log, small_log.start + HOUR, small_log.stop)


def later(minutes, ticks):
    return minutes | {"tick": minutes["tick"] + ticks}


def test_the_record_mends_a_model_that_is_wrong_about_the_ship(hopeful, small_log, small_dataset):
    rows = small_dataset.rows()
    late = rows["tick"] > small_log.start + 5 * DAY
    frozen, learnt = (Advisor(hopeful, own_record=each) for each in (False, True))
    advice = [each.advise_rows(small_dataset)[late] for each in (frozen, learnt)]
    errors = [np.mean((each["risk"] - (rows["max_drift"][late] >= 5)) ** 2) for each in advice]
    assert errors[1] < 0.9 * errors[0] and not advice[0]["understated"].any()

    told = advice[1].query("understated and guards == 0 and risk > 0.1")
    card = learnt.advise(small_log, told["tick"].iloc[-1])
    assert card.understated and "has been wrong about this vessel" in card.why
    assert any(case.recent for case in card.cases)
    assert (advice[1].query("understated and may_leave")["level"] < Level.HIGH).all()


def test_calm_days_never_lower_the_risk_in_rough_weather(bundled, on_station, minutes):
    run = on_station(22 * 60)
    calm = features.minutes(run, run.start + HOUR, run.stop - 1)
    start = int(minutes["tick"][0])
    days = [later(calm, start - n * DAY - run.start) for n in range(25, 1, -1)]
    after_calm = bundled.advise_minutes(cases.joined([*days, minutes]), start)
    np.testing.assert_equal(after_calm, bundled.advise_minutes(minutes))


def test_nothing_older_than_30_days_counts(hopeful, minutes):
    onset = np.argmax(minutes["drift_peak_60"] > 4)
    first_hours = cases.rows_of(minutes, slice(onset, onset + 600))
    wrong, start = Advisor(hopeful), int(first_hours["tick"][0])

    def risk(days_between):
        storm = later(minutes, ((start - int(minutes["tick"][-1])) // DAY - days_between) * DAY)
        return wrong.advise_minutes(cases.joined([storm, first_hours]), start)["risk"]

    alone = wrong.advise_minutes(first_hours)["risk"]
    assert (risk(20) > alone).any() and (risk(32) == alone).all()


def test_an_outcome_counts_15_minutes_later_and_never_sooner():
    ticks = np.arange(400) * 15 * MINUTE
    first, stop = record.windows(ticks, np.array([15, 15, 30, 6000]) * MINUTE - [1, 0, 1, 0])
    assert stop.tolist() == [0, 1, 1, 400] and first.tolist() == [0, 0, 0, 400 - record.SIZE]


@pytest.mark.parametrize("seed", range(3))
def test_seek_and_batch_agree_on_any_record(hopeful, small_log, doctored, monkeypatch, seed):
    random = np.random.default_rng(seed)
    monkeypatch.setattr(record, "SIZE", int(random.integers(20, 300)))
    gaps = random.integers(small_log.start, small_log.stop, 12) // HOUR

    def lose(name, ticks, values):
        lost = name in ("gps_north", "mru_roll") and np.isin(ticks // HOUR, gaps[name > "h" :: 2])
        return np.where(lost, np.nan, values)

    source = doctored(small_log, lose)
    circle = random.uniform(2, 10) if len(hopeful.header.edges) > 2 else 5
    wrong = Advisor(hopeful, trust_position=True, watch_circle=circle)
    batch = wrong.timeline(source)
    shown = np.flatnonzero(~cases.blinded(batch) & (batch["risk"] > 0.05) & (batch["risk"] < 1))
    for row in random.choice(shown, 2):
        advice = wrong.advise(source, batch["tick"][row])
        assert (advice.verdict, advice.risk) == (batch["verdict"][row], batch["risk"][row])


def test_a_live_run_keeps_a_record_that_its_history_no_longer_holds(hopeful, tmp_path):
    swell = Weather.steady(wind_speed=5, wave_height=3.5, wave_period=15, days=2)
    run = dpsim.LiveRun(prepare(weather=swell), history=advisor.LOOK_BACK + HOUR)
    watch, live = Advisor(hopeful).watch(run), []
    for _ in range(20):
        run.advance(2 * HOUR - 7)
        live.append(watch.advise(run.stop - 1))
    replay = Advisor(hopeful).watch(run.save_log(tmp_path / "log"))
    assert live == [replay.advise(each.tick) for each in live]
    assert any(case.recent and each.tick - case.tick > DAY for each in live for case in each.cases)

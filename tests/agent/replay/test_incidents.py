import numpy as np
import pytest

import agent
import dpsim
from agent import IncidentKind
from agent.replay.onsets import ANSWERED, ORDERED, UNEXPLAINED
from agent.replay.timeline import AdviceTimeline
from dpsim.log.channels import Status
from dpsim.scenario import HeadingPlan, Scenario, ThrusterRunaway, ThrusterStop
from weather_data.clock import DAY, HOUR, MINUTE, to_tick


@pytest.fixture(scope="module")
def listed(eventful, bundled):
    return agent.list_incidents(eventful, bundled)


def of_kind(listed, kind):
    return [each for each in listed.incidents if each.kind == kind]


def test_each_planted_event_is_listed_with_its_cause(eventful, listed):
    turn, runaway, freeze, _ = eventful.events
    alarmed, frozen = of_kind(listed, IncidentKind.RECALL)
    ordered, deselected = of_kind(listed, IncidentKind.OWN_ORDER)
    assert 0 <= ordered.tick - turn.start <= MINUTE
    assert ordered.cause == "A new heading has been ordered."
    assert "heading_setpoint" in ordered.channels and np.isnan(ordered.warning)
    assert "not following its order" in alarmed.cause and "thruster_1_feedback" in alarmed.channels
    assert frozen.cause == "GNSS 1: frozen."
    assert deselected.cause.startswith("A sensor has been deselected.")

    (fault,) = [each for each in of_kind(listed, "sensor fault") if "gps_freeze" in each.events]
    assert fault.cause == "GNSS 1: frozen." and "reference_3_north" in fault.channels
    assert 0 <= fault.tick - freeze.start < MINUTE and 0 <= fault.stop - freeze.stop < 2 * MINUTE
    assert (fault.wind, fault.waves) == pytest.approx((8, 0.9), rel=0.25)

    (excursion,), (wrong,) = of_kind(listed, "excursion"), of_kind(listed, "wrong advice")
    drift = eventful.read(eventful.start, eventful.stop, ["drift"])["drift"]
    crossing = eventful.start + np.argmax(drift >= 5)
    assert excursion.tick == crossing - crossing % MINUTE
    assert excursion.drift == wrong.drift == drift.max()
    assert excursion.peak == eventful.start + np.argmax(drift) // MINUTE * MINUTE
    assert wrong.tick == excursion.tick - 14 * MINUTE and wrong.warning == 0
    assert wrong.cause == excursion.cause and wrong.events == (runaway.event.kind,)


def test_the_scorecard_counts_no_recall_for_the_operators_own_order(eventful, bundled, listed):
    review = AdviceTimeline(eventful, bundled).review()
    assert review.recalls.tolist() == [each.tick for each in of_kind(listed, "recall")]
    assert review.scorecard(eventful.start, eventful.stop).recalls == 2


def test_an_order_is_blamed_only_if_it_came_before_the_trouble(eventful, bundled, tmp_path):
    events = (
        ThrusterRunaway(after=80.1, duration=2, thruster=1),
        ThrusterStop(after=80.6, duration=5, thruster=1),  # the cure, within the same minute
        *(ThrusterStop(after=200.1, duration=5, thruster=number) for number in (1, 2, 3, 4)),
    )
    scenario = Scenario(heading=HeadingPlan(mode="fixed", heading=60), events=events)
    weather = eventful.setup.weather
    log = dpsim.simulate(tmp_path / "log", weather=weather, scenario=scenario, days=0.16, workers=1)
    found = agent.list_incidents(log, bundled)
    cured, caused = of_kind(found, "excursion")
    (recall,), (order,) = of_kind(found, "recall"), of_kind(found, "own order")
    assert cured.cause == recall.cause == f"Port azimuth: not following its order. {ANSWERED}"
    assert caused.cause.startswith(f"{ORDERED} Port azimuth")
    assert caused.cause.endswith("stopped by the operator.") and order.tick <= caused.tick + MINUTE


def test_the_list_is_the_same_from_small_pieces_and_from_the_cache(
    eventful, bundled, listed, monkeypatch
):
    monkeypatch.setattr(AdviceTimeline, "_work_out", None)
    assert repr(agent.list_incidents(eventful, bundled)) == repr(listed)
    monkeypatch.undo()
    AdviceTimeline(eventful, bundled).cache.discard()
    monkeypatch.setattr("agent.replay.timeline.PIECE", 121)  # A border cuts each of the events.
    assert repr(agent.list_incidents(eventful, bundled)) == repr(listed)


def test_the_cache_spares_a_seek_the_reading_of_the_ships_record(small_log, monkeypatch):
    tick = small_log.start + 156 * HOUR
    expected = agent.Advisor.load().advise(small_log, tick)
    assert any(case.recent and case.tick < tick - DAY for case in expected.cases)
    AdviceTimeline(small_log, agent.Advisor.load()).extend(tick)

    AdviceTimeline(small_log, advisor := agent.Advisor.load())
    monkeypatch.setattr("agent.advice.record.read_or_missing", None)
    assert advisor.advise(small_log, tick) == expected


def test_a_day_sums_up_its_incidents(eventful, bundled, listed):
    (day,), (week,) = listed.days, listed.weeks
    samples = eventful.read(eventful.start, eventful.stop, ["drift", "anemometer_speed"])
    advice = bundled.timeline(eventful)
    assert day == week and (day.excursions, day.wrong_advices, day.recalls) == (1, 1, 2)
    assert (day.drift, day.wind) == (samples["drift"].max(), samples["anemometer_speed"].max())
    assert day.freed == pytest.approx(advice["may_leave"].sum() / (advice["verdict"] > 0).sum())


def test_on_a_real_ship_a_departure_is_an_excursion_and_a_transit_is_not(bundled, tmp_path):
    """She logs her position alone. She arrives after an hour, and is carried off after three."""
    start, ticks = to_tick("2024-06-02T22:00"), np.arange(4 * HOUR)  # a Sunday night
    north = np.random.default_rng(0).normal(0, 0.3, len(ticks))
    north += np.maximum(HOUR - ticks, 0) / 50 + np.maximum(ticks - 3 * HOUR, 0) / 100
    off = (ticks < HOUR) | (ticks > 3 * HOUR + 10 * MINUTE)
    status = off * (Status.OFF_STATION | Status.EXCURSION)
    north[: 2 * MINUTE] = north[-50:] = np.nan  # Her logger starts late and stops early.
    north[2 * HOUR + 7 :][: 20 * MINUTE].reshape(4, -1)[:, :40] = np.nan
    samples = {"gps_north": north, "gps_east": north * 0, "status": status}
    log = dpsim.Recording(dpsim.load_vessel(), start, samples).save_log(tmp_path / "ship")

    found = agent.list_incidents(log, bundled)
    gap, departure = found.incidents
    assert (gap.kind, gap.tick, gap.cause) == (
        "sensor fault",
        start + 2 * HOUR + 7,
        "GPS: no reading, on and off.",
    )
    assert (departure.kind, departure.cause) == ("excursion", UNEXPLAINED)
    assert (departure.tick, departure.stop) == (start + 3 * HOUR + 3 * MINUTE, log.stop)
    assert departure.drift == pytest.approx(72, abs=1) and np.isnan(departure.warning)
    assert np.isnan(departure.wind) and departure.events == ()
    assert set(departure.channels) == {"gps_drift", "risk", "gps_north", "gps_east"}
    assert [week.tick % DAY for week in found.weeks] == [22 * HOUR, 0]
    assert [day.excursions for day in found.days] == [0, 1] and found.days[0].drift < 2

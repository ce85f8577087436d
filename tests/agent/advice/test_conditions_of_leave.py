"""Leave needs a confirmed position, redundancy where it is claimed, and no warning."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import agent
import dpsim
from agent import Limit, OperatingLimits, Verdict
from agent.bridge import guards
from agent.bridge.findings import Guard
from agent.bridge.signals import Bridge
from agent.watchkeeping.health import fault_conditions, sensor_health
from agent.watchkeeping.readings import Readings
from benchmarks import drills
from dpsim import scenario as events
from dpsim.capability import assess_capability
from dpsim.log.channels import sensor_channels
from weather_data import Weather
from weather_data.clock import HOUR, MINUTE, SECOND

TESTS = Path(__file__).parents[2]
QUICK = [each for each in drills.DRILLS if each.faults and each.minutes <= 120]


@pytest.fixture(scope="module")
def trusting():
    return agent.Advisor.load(trust_position=True)


@pytest.fixture(scope="module")
def moment(bundled):
    weather = Weather.bundled()
    return weather, *drills.starts(bundled, weather, 1, tuning=True)[0]


@pytest.mark.parametrize("drill", QUICK, ids=lambda drill: drill.name)
def test_no_drill_leaves_the_operator_away_with_the_vessel_5_m_off(bundled, moment, drill):
    weather, start, seed = moment
    result = drills.run_drill(bundled, weather, drill, start, seed)
    assert result.minutes_off == 0 and result.warning >= 30
    assert not drill.culprit or (result.named and result.extra_drift < 0.6)


def test_the_drill_does_fail_an_advisor_that_has_one_gps_to_trust(trusting, on_station):
    run = on_station(110, "paper", [events.GpsDrift(after=80, rate=0.3)])
    start = run.start + 80 * MINUTE
    drift = run.read(start, run.stop - 1, ["drift"])["drift"]
    assert (
        drift[trusting.timeline(run, start, run.stop - 1)["may_leave"].repeat(MINUTE)] > 5
    ).any()


def test_with_one_principle_the_forecast_is_shown_and_leave_is_not(bundled, trusting, on_station):
    run = on_station(vessel="paper")
    advice = bundled.advise(run, run.stop - 1)
    assert (advice.verdict, advice.guards) == (Verdict.STAY, Guard.UNCONFIRMED)
    assert advice.probabilities[0] > 0.95 and advice.certainty > 0.9 and advice.cases
    assert advice.reason == (
        "No reference on a second principle confirms the position. "
        "No second gyro confirms the heading."
    )
    assert trusting.advise(run, run.stop - 1).may_leave


def test_confirmation_rests_on_the_channels_recorded(bundled, trusting, on_station):
    run = on_station()
    names = [name for name in run.channels if name not in sensor_channels(run.vessel)]
    recorded = dpsim.Recording(
        run.vessel, run.start, run.read(run.start, run.stop, names), simulated=True
    )
    assert bundled.advise(recorded, run.stop - 1).guards is Guard.UNCONFIRMED
    assert trusting.advise(recorded, run.stop - 1).may_leave


def test_a_log_of_version_1_is_read_with_nothing_missing_and_nothing_confirmed(bundled, tmp_path):
    shutil.unpack_archive(TESTS / "dpsim" / "log" / "format-1.zip", tmp_path)
    log = dpsim.open_log(tmp_path)
    readings = Readings.take(log, log.start + 2 * MINUTE + 5 * SECOND)
    found = {finding.guard for finding in readings.findings}
    assert Guard.UNCONFIRMED in found and Guard.MISSING not in found and bundled.knows(log.vessel)
    assert sensor_health(readings)["GPS"].cause == "no reading"


def test_a_dataset_of_version_1_is_scored_with_the_position_trusted_and_marked(
    bundled, small_dataset
):
    stored = agent.load_dataset(TESTS / "agent" / "dataset" / "format-1")
    assert not (bundled.advise_rows(stored)["guards"] & int(Guard.UNCONFIRMED)).any()
    header = small_dataset.header.model_copy(update={"format_version": 1})
    for dataset, trusted in (
        (small_dataset, False),
        (agent.Dataset(small_dataset.path, header), True),
    ):
        report = agent.evaluate(dataset, split="validation").report
        assert report["position_trusted"] == ("is trusted" in report["warnings"][0]) == trusted


def test_trust_does_not_excuse_references_that_disagree(trusting, on_station):
    run = on_station(events=[events.GpsJump(distance=2)])
    assert trusting.advise(run, run.stop - 1).verdict is Verdict.NO_ADVICE


def test_a_reference_too_noisy_for_the_circle_confirms_nothing(bundled, on_station):
    run = on_station(depth=900)
    advice = bundled.advise(run, run.stop - 1)
    assert advice.verdict is Verdict.STAY and advice.reason.startswith("Acoustic: too noisy.")
    assert sensor_health(Readings.take(run, run.stop - 1))["Acoustic"].cause == "too noisy"


def test_disagreement_below_the_alarm_uses_up_the_circle(on_station, doctored):
    run = on_station(wave_height=2.2, wave_period=9, wind_direction=0, wave_direction=0)
    assert 0.45 < run.read(run.stop - 15 * MINUTE, run.stop)["drift"].mean() < 0.7

    def tripped(metres):
        apart = doctored(
            run, lambda name, _, values: values * 0 + metres if name == "disagreement" else values
        )
        return guards.trips(Bridge.read(apart, run.start, run.stop))[-10 * MINUTE :] & Guard.DRIFT

    assert not tripped(0.3).any() and tripped(2).all()


@pytest.mark.parametrize(
    "fault",
    [
        events.GpsJump(sensor=1),
        events.GpsJump(),
        events.GpsFreeze(),
        events.WrongTarget(),
        events.GyroFault(),
        events.WindSensorFault(),
    ],
    ids=lambda fault: fault.kind,
)
def test_the_card_and_the_sensor_panel_name_the_same_unit_and_cause(bundled, on_station, fault):
    run = on_station()
    began, watch = run.stop + 9, bundled.watch(run)
    run.advance(9)
    run.add(fault)
    run.advance(3 * MINUTE)
    for tick in range(began + 10 * SECOND, run.stop, 7 * SECOND):
        sentences = [
            each.split(": ") for each in watch.advise(tick).reason.split(". ") if ": " in each
        ]
        card = {unit: cause.rstrip(".") for units, cause in sentences for unit in units.split(", ")}
        health = sensor_health(Readings.take(run, tick))
        panel = {unit: finding.cause for unit, finding in health.items() if finding}
        assert panel and panel.items() <= card.items()


def test_leave_needs_the_vessel_to_hold_after_her_worst_single_failure(on_station):
    """In wind alone she holds more than in the capability plot, whose waves grow with the wind."""
    vessel = dpsim.load_vessel()
    limit = float(assess_capability(vessel).worst.wind_speed(90))
    calm = {"wind_direction": 90, "wave_height": 0, "current_speed": 0}

    def tripped(vessel, wind):
        run = on_station(vessel=vessel, wind_speed=wind, **calm)
        return bool(
            agent.features.minutes(run, run.stop - 1, run.stop)["guards"][0] & Guard.SINGLE_FAILURE
        )

    # One tunnel holds half the beam load, 0.9 x 1/2 rho A V^2 x 1.25, with 90% of its thrust.
    tunnel = min(each.nominal_thrust for each in vessel.thrusters)
    wind = np.sqrt(2 * 0.9 * tunnel / (1.25 * 0.9 * 0.5 * 1.226 * vessel.windage.side_area))
    assert wind > limit and not tripped(vessel, 0.85 * wind) and tripped(vessel, 1.15 * wind)
    thrusters = [each.model_copy(update={"switchboard": None}) for each in vessel.thrusters]
    one_board = vessel.model_copy(update={"thrusters": tuple(thrusters), "switchboards": {}})
    assert not tripped(one_board, 1.15 * wind)


def test_a_warning_under_the_operators_limits_withdraws_leave_and_a_caution_does_not(
    bundled, on_station
):
    run = on_station()
    watch, tick = bundled.watch(run), run.stop - 1
    assert watch.advise(tick, OperatingLimits(wind=Limit(caution=5))).may_leave
    for limit in Limit(warning=5), Limit(alarm=5):
        advice = watch.advise(tick, OperatingLimits(wind=limit))
        assert (advice.verdict, advice.reason) == (
            Verdict.STAY,
            "Wind has passed its warning limit.",
        )
    assert watch.advise(tick).may_leave


def test_not_enough_thrust_is_raised_only_at_the_limit_and_does_not_chatter(on_station):
    def raised(**weather):
        run = on_station(150, wind_direction=70, wave_direction=70, **weather)
        short = guards.trips(Bridge.read(run, run.start, run.stop)) & Guard.THRUST > 0
        alerts = fault_conditions(Readings.take(run, run.start + short.argmax()))
        assert short.any() == any(each.text == "Not enough thrust" for each in alerts)
        return np.count_nonzero(np.diff(short.astype(int)) > 0)

    assert raised(wind_speed=6, wave_height=1.0) == 0
    assert 0 < raised(wind_speed=13, wave_height=2.2, wave_period=7) <= 4


def test_evaluate_and_the_console_agree_on_every_minute_under_every_fault(
    bundled, every_event, tmp_path
):
    faults = [
        fields | {"after": 90 + 50 * number, "duration": 12}
        for number, fields in enumerate(every_event.values())
    ]
    faults.append({"kind": "gps_jump", "after": 1100, "duration": 300, "distance": 3})
    scenario = dpsim.Scenario(events=faults)
    log = dpsim.simulate(tmp_path / "log", scenario=scenario, start="2009-06-20", days=1.1)
    dataset = agent.build_dataset(log, tmp_path / "dataset")
    limits = OperatingLimits(deviation=Limit(warning=1.2), wind=Limit(alarm=9))
    rows, watch = bundled.advise_rows(dataset, limits=limits), bundled.watch(log)
    assert 0.05 < rows["may_leave"].mean() < 0.8 and (rows["guards"] & int(Guard.LIMIT)).any()
    assert [watch.advise(tick, limits).verdict for tick in rows["tick"]] == rows["verdict"].tolist()
    assert log.stop - rows["tick"].max() < HOUR

"""The DP system tests its sensors, weighs them and votes."""

import numpy as np
import pytest

import dpsim
from dpsim.log.channels import SensorState as State
from dpsim.log.channels import Status, has_bits
from dpsim.settings import validate
from weather_data import InputError
from weather_data.clock import DAY, HOUR, MINUTE

BREEZE = {"wind_speed": 8, "wind_direction": 60, "wave_height": 0.9, "wave_period": 5}
LASER = {"name": "Laser", "kind": "laser", "x": 10}


def vessel_with(**sensors):
    return validate(dpsim.load_vessel().model_dump() | sensors, dpsim.Vessel, "the test")


def with_laser():
    return vessel_with(references=[*dpsim.load_vessel().model_dump()["references"], LASER])


@pytest.fixture(scope="module")
def strike(steady_run):
    """Twenty minutes from the start of some faults, and the sensors not sound at their end."""

    def run(*faults, vessel=None, **weather):
        timed = ({"after": 0} | fault for fault in faults)
        samples = steady_run(*timed, vessel=vessel, **BREEZE | weather).advance(20 * MINUTE)
        return samples, unsound(samples)

    return run


def unsound(samples):
    states = {n[:-6]: State(int(each[-1])) for n, each in samples.items() if n.endswith("_state")}
    return {name: state & ~State.REJECTED for name, state in states.items() if state != 1}


@pytest.mark.parametrize("depth", [20, 300])
@pytest.mark.parametrize(
    ("fault", "culprit", "state"),
    [
        ({"kind": "gps_drift", "sensor": 1, "rate": 0.3}, "reference_1", State.VOTED_OUT),
        ({"kind": "gps_jump", "sensor": "GNSS 2"}, "reference_2", State.VOTED_OUT),
        ({"kind": "gps_freeze", "sensor": 1}, "reference_1", State.FROZEN),
        ({"kind": "gps_dropout", "sensor": "acoustic"}, "reference_3", State.SILENT),
        ({"kind": "gyro"}, "gyro_1", State.VOTED_OUT),
        ({"kind": "gyro", "offset": 0, "rate": 3, "sensor": 3}, "gyro_3", State.VOTED_OUT),
        ({"kind": "gyro", "frozen": True}, "gyro_1", State.FROZEN),
        ({"kind": "wind_sensor", "frozen": True}, "anemometer_1", State.FROZEN),
    ],
)
def test_one_faulty_sensor_is_taken_out_and_the_vessel_holds(strike, fault, culprit, state, depth):
    (healthy, _), (samples, states) = strike(depth=depth), strike(fault, depth=depth)
    assert states == {culprit: state} and samples[f"{culprit}_weight"][-1] == 0
    assert samples["drift"].max() < healthy["drift"].max() + 0.6
    assert np.abs(np.sin(np.radians(samples["heading"] - healthy["heading"]))).max() < 0.05


@pytest.mark.parametrize("sensor", [None, "Acoustic"])
def test_two_gnss_receivers_never_outvote_the_acoustic_reference(strike, sensor):
    samples, states = strike({"kind": "gps_drift", "sensor": sensor})
    assert states == {f"reference_{n}": State.SELECTED | State.DISPUTED for n in (1, 2, 3)}
    assert samples["disagreement"][-1] == pytest.approx(20, abs=1.5)


def test_a_sensor_that_has_never_worked_is_found_frozen(steady_run):
    samples = steady_run({"kind": "gps_freeze", "sensor": "Acoustic"}, **BREEZE).advance(MINUTE)
    assert unsound(samples) == {"reference_3": State.FROZEN}


def test_two_other_principles_outvote_both_gnss_receivers(strike):
    samples, states = strike({"kind": "gps_drift"}, vessel=with_laser())
    assert states == {"reference_1": State.VOTED_OUT, "reference_2": State.VOTED_OUT}
    assert samples["drift"][-10 * MINUTE :].mean() < 0.6


def test_an_unnamed_gyro_fault_strikes_the_one_in_use(strike):
    samples, states = strike({"kind": "gyro"}, {"kind": "gyro", "after": 5, "frozen": True})
    assert np.ptp(samples["gyro_2_heading"][6 * MINUTE :]) == 0
    # The first stays out, although no majority is left against it.
    assert states == {"gyro_1": State.VOTED_OUT, "gyro_2": State.FROZEN}
    assert samples["gyro_3_weight"][-1] == 1


@pytest.mark.parametrize("period", [3, 4, 6, 9, 14, 20])
def test_the_slow_acoustic_reference_alone_holds_the_vessel(strike, period):
    sea = {"wave_period": period, "wave_height": min(period / 5, 1.5), "wind_direction": 20}
    samples, states = strike({"kind": "gps_dropout"}, **sea)
    assert set(states) == {"reference_1", "reference_2"} and samples["drift"].max() < 3.5
    assert has_bits(samples["status"][MINUTE:], Status.GPS_DROPOUT).all()
    assert not has_bits(samples["status"], Status.GPS_REJECTED).any()


def test_an_offset_in_the_vessel_file_cancels_a_bias_and_nothing_else_does(strike):
    gnss = {"name": "GNSS", "kind": "gnss", "x": -15, "y": 4, "bias": (3, -2), "rate": 1}
    assert strike(vessel=vessel_with(references=[gnss, LASER]))[1]
    samples, states = strike(vessel=vessel_with(references=[gnss | {"offset": (3, -2)}, LASER]))
    assert not states and samples["drift"].mean() < 0.6


@pytest.mark.parametrize("depth", [20, 300])
@pytest.mark.parametrize("height", [0, 4])
def test_healthy_sensors_raise_nothing_in_two_days(steady_run, depth, height):
    samples = steady_run(wind_speed=4 * height, wave_height=height, depth=depth).advance(2 * DAY)
    assert all((samples[name] == 1).all() for name in samples if name.endswith("_state"))
    weights = sum(samples[f"reference_{number}_weight"] for number in (1, 2, 3))
    np.testing.assert_allclose(weights, 1, atol=1e-5)


@pytest.mark.parametrize(
    ("event", "vessel", "message"),
    [
        ({"kind": "gps_jump", "sensor": "Radar"}, "default", r"reference 'Radar'.* 3 \(Acoustic\)"),
        ({"kind": "gyro", "sensor": 2}, "paper", r"gyro 2, but .* has 1 \(Gyro\)"),
        ({"kind": "wrong_target"}, "paper", "other than GNSS, but .* has none"),
    ],
)
def test_a_fault_of_a_sensor_that_is_not_on_board_is_refused(steady_run, event, vessel, message):
    with pytest.raises(InputError, match=message):
        steady_run(event, vessel=dpsim.load_vessel(vessel))


def as_recorded(vessel, samples):
    """The sensors' own readings of a simulated run, with the fixes back at their antennas."""
    raw = {
        name: each.copy() for name, each in samples.items() if name.startswith(("gyro_", "anem"))
    }
    raw = {name: each for name, each in raw.items() if name.endswith(("heading", "speed", "angle"))}
    for number, each in enumerate(vessel.references, start=1):
        arm = complex(each.x, each.y) * np.exp(1j * np.radians(samples["heading"]))
        fixed = np.where(np.arange(len(arm)) % (4 if each.kind == "acoustic" else 1), np.nan, 0)
        raw[f"reference_{number}_north"] = samples[f"reference_{number}_north"] + arm.real + fixed
        raw[f"reference_{number}_east"] = samples[f"reference_{number}_east"] + arm.imag + fixed
    return raw


@pytest.mark.parametrize(
    "faults",
    [
        (),
        ({"kind": "gps_drift"},),
        ({"kind": "gps_drift", "sensor": 2},),
        (
            {"kind": "gyro", "after": 5, "frozen": True},
            {"kind": "gps_jump", "sensor": 1, "after": 5},
        ),
    ],
)
def test_recorded_sensors_are_judged_as_the_simulated_ones_were(strike, faults):
    samples, states = strike(*faults)
    judged = dpsim.judge_sensors(dpsim.load_vessel(), as_recorded(dpsim.load_vessel(), samples))
    assert unsound(judged) == states
    assert np.abs(judged["gps_north"] - samples["gps_north"])[:MINUTE].max() < 0.5


def test_rounded_readings_that_repeat_raise_nothing(steady_run):
    vessel = dpsim.load_vessel()
    raw = as_recorded(
        vessel, steady_run(wind_speed=5, wave_height=0.3, heading=45).advance(6 * HOUR)
    )
    steps = {"north": 0.2, "east": 0.2, "heading": 0.5, "speed": 0.5, "angle": 5}
    rounded = {
        n: np.round(v / steps[n.split("_")[-1]]) * steps[n.split("_")[-1]] for n, v in raw.items()
    }
    assert np.mean(np.diff(rounded["gyro_1_heading"]) == 0) > 0.8
    judged = dpsim.judge_sensors(vessel, rounded)
    assert all((judged[name] == 1).all() for name in judged if name.endswith("_state"))


def test_a_noisy_reference_is_named_and_weighs_little(strike):
    vessel = dpsim.load_vessel()
    raw = as_recorded(vessel, strike()[0])
    for axis, noise in zip(
        ("north", "east"), np.random.default_rng(0).normal(size=(2, 20 * MINUTE)), strict=True
    ):
        raw[f"reference_2_{axis}"] += noise
    judged = dpsim.judge_sensors(vessel, raw)
    assert unsound(judged) == {"reference_2": State.SELECTED | State.NOISY}
    assert judged["reference_2_weight"][-10 * MINUTE :].max() < 0.15


def armstrong(folder):
    """Her four receivers and two gyros by fix time, with the places that the notes give."""
    samples, origin = {}, None
    for number, name in enumerate(["SEAPATH_01", "CNAV_X1", "DPS_112", "PASHR"], start=1):
        track = np.full(1454, complex(np.nan, np.nan))
        for line in next(folder.glob(f"*.{name}")).read_text("ascii").splitlines():
            if "GGA," in line:
                time, latitude, _, longitude = line.split("GGA,")[1].split(",")[:4]
                place = complex(float(latitude[2:]) * 1851.1, -float(longitude[3:]) * 1391.1)
                origin = origin or place
                track[int(2 * (60 * int(time[2:4]) + float(time[4:])))] = place - origin
        samples[f"reference_{number}_north"], samples[f"reference_{number}_east"] = (
            track.real,
            track.imag,
        )
    for number in 1, 2:
        lines = next(folder.glob(f"*.GYRO{number}*")).read_text("ascii").splitlines()
        headings = [float(line.split("HDT,")[1].split(",")[0]) for line in lines if "HDT," in line]
        samples[f"gyro_{number}_heading"] = np.array(headings[::5])
    places = [(0, 0), (-8.98, -7.09), (-12.37, 5.62), (0, 0)]
    references = [
        {"name": f"GNSS {n}", "kind": "gnss", "rate": 1, "x": x, "y": y}
        for n, (x, y) in enumerate(places)
    ]
    return vessel_with(references=references, gyros=[{"name": "A"}, {"name": "B"}]), samples


def test_a_real_ships_healthy_sensors_raise_nothing_and_a_creep_in_one_is_seen(real_weather):
    vessel, samples = armstrong(real_weather.parent / "ships" / "armstrong")
    states = [f"reference_{n}_state" for n in range(1, 5)] + ["gyro_1_state", "gyro_2_state"]
    judged = dpsim.judge_sensors(vessel, samples)
    assert all((judged[name] == 1).all() for name in states)
    samples["reference_3_east"] = samples["reference_3_east"] + np.arange(1454) / MINUTE * 0.3
    assert dpsim.judge_sensors(vessel, samples)["reference_3_state"][-1] != 1

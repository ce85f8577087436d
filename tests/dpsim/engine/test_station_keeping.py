"""The closed loop as a whole."""

import tomllib

import numpy as np
import pytest

import dpsim.engine.run
import dpsim.engine.ship
from dpsim import Vessel, load_vessel
from dpsim.control.controller import natural_frequency
from dpsim.log.channels import Status, channels
from dpsim.sensors.redundant import instruments_of
from dpsim.vessel.file import vessel_toml
from weather_data.angles import signed
from weather_data.clock import DAY, HOUR, MINUTE

ROUGH = {
    "wind_speed": 11,
    "wind_direction": 50,
    "wave_height": 1.8,
    "wave_period": 6.5,
    "current_speed": 0.3,
}


@pytest.mark.parametrize("vessel", ["default", "supply"])
@pytest.mark.parametrize("gain", ["low", "medium", "high"])
def test_calm_water_holds_within_a_metre_and_a_half_at_every_period(steady_run, vessel, gain):
    worst = max(
        steady_run(
            vessel=load_vessel(vessel), scenario={"gain": gain}, wave_height=0.1, wave_period=period
        )
        .advance(2 * HOUR)["drift"]
        .max()
        for period in range(1, 31)
    )
    assert worst < 1.5


@pytest.mark.parametrize("weather", [ROUGH, ROUGH | {"wave_height": 2.4, "wind_direction": 25}])
def test_a_step_five_times_finer_changes_drift_by_under_five_percent(steady_run, weather):
    def statistics(substeps):
        drift = steady_run(substeps=substeps, **weather).advance(DAY)["drift"]
        return [
            drift.mean(),
            drift.std(),
            np.quantile(drift, 0.99),
            drift.reshape(96, -1).max(1).mean(),
        ]

    coarse, fine = statistics(1), statistics(5)
    assert coarse == pytest.approx(fine, rel=0.05)


def exact_instruments(vessel):
    instruments = instruments_of(vessel)
    for group in instruments:
        group["noise_first"] = group["noise_second"] = group["renewal"] = 0
    return instruments


def test_mirrored_weather_gives_mirrored_motion(steady_run, monkeypatch):
    """Gusts are mirrored with it. The sensors lie on the centreline and make no errors."""
    vessel = load_vessel("paper")
    monkeypatch.setattr(dpsim.engine.ship, "instruments_of", exact_instruments)
    one = steady_run(**ROUGH, vessel=vessel, current_direction=100).advance(HOUR)
    felt = dpsim.engine.run.felt_weather

    def mirrored_weather(*arguments):
        sea = felt(*arguments)
        names = ("wind_direction", "wave_direction", "current_direction")
        return sea._replace(**{name: 360 - getattr(sea, name) for name in names})

    monkeypatch.setattr(dpsim.engine.run, "felt_weather", mirrored_weather)
    other = steady_run(**ROUGH, vessel=vessel, current_direction=100).advance(HOUR)
    assert one["east"].std() > 0.3
    np.testing.assert_allclose(other["north"], one["north"], atol=0.02)
    np.testing.assert_allclose(other["east"], -one["east"], atol=0.02)
    np.testing.assert_allclose(signed(other["heading"]), -signed(one["heading"]), atol=0.05)


def test_thrust_opposes_the_weather_and_ends_up_balancing_it(steady_run):
    samples = steady_run(heading=90, wind_speed=12, wind_direction=180).advance(3 * HOUR)
    assert signed(samples["anemometer_angle"]).mean() == pytest.approx(90, abs=1)
    assert abs(samples["north"].mean()) < 0.15
    # Half of 0.9 x 172 m2 x 1.226 / 2 x (12 m/s)^2 = 13.7 kN falls to the tunnels, of 28.8 kN.
    assert samples["thruster_3_feedback"].mean() == pytest.approx(25, abs=3)


@pytest.mark.parametrize("vessel", ["default", "supply"])
@pytest.mark.parametrize(
    ("height", "period", "wind", "off_bow"),
    [(0.05, 5, 0, 0), (0.5, 5, 4, 0), (1, 6, 7, 90), (2.5, 8, 12, 0), (2.5, 8, 12, 30)],
)
def test_thrusters_work_calmly_in_steady_weather(steady_run, vessel, height, period, wind, off_bow):
    weather = {"wave_height": height, "wave_period": period, "wind_speed": wind}
    run = steady_run(vessel=load_vessel(vessel), wind_direction=off_bow, **weather)
    samples = run.advance(3 * HOUR)
    for azimuth, tunnel in [(1, 3), (2, 4)]:
        turned = np.abs(signed(np.diff(samples[f"thruster_{azimuth}_angle_feedback"]))).sum()
        assert turned / (3 * 3600) < 1.5
        assert np.diff(samples[f"thruster_{tunnel}_feedback"] > 0).sum() / 3 < 80


def test_weathervaning_turns_the_bow_into_the_weather(steady_run):
    run = steady_run(heading=None, **ROUGH)
    assert run.advance(HOUR)["heading"].mean() == pytest.approx(50, abs=6)
    run.add(dpsim.scenario.WeatherChange(wind_direction=140, wave_direction=140))
    assert run.advance(HOUR)["heading"][-1000:].mean() == pytest.approx(140, abs=10)


def test_higher_gain_holds_closer_and_draws_more_power(steady_run):
    weather = {"wind_speed": 8, "wind_direction": 20, "wave_height": 1, "wave_period": 5}
    low, high = (
        steady_run(scenario={"gain": gain}, **weather).advance(6 * HOUR) for gain in ("low", "high")
    )
    assert high["drift"].mean() < low["drift"].mean()
    assert high["power"].mean() > low["power"].mean()


def test_a_stated_bandwidth_sets_the_stiffness_and_is_written_to_the_file(steady_run):
    soft, stiff = (Vessel(**dict(load_vessel()) | {"bandwidth": each}) for each in (0.03, 0.1))
    assert natural_frequency(soft, "high") == pytest.approx(0.039)
    assert tomllib.loads(vessel_toml(soft, {}))["bandwidth"] == 0.03
    weather = {"wind_speed": 8, "wave_height": 1.5, "wave_period": 6, "wave_direction": 30}
    loose, tight = (steady_run(vessel=each, **weather).advance(HOUR) for each in (soft, stiff))
    assert loose["drift"].mean() > 2 * tight["drift"].mean()


def test_a_job_is_abandoned_past_the_set_distance_and_resumed_later(steady_run):
    blackout = {"kind": "power_limit", "share": 0, "after": 10, "duration": 10}
    samples = steady_run(blackout, wind_speed=12, scenario={"abandon_distance": 20}).advance(
        2 * HOUR
    )
    off = np.flatnonzero(samples["status"].astype(int) & Status.OFF_STATION)
    assert samples["drift"][off[0] - 1] > 20 >= samples["drift"][: off[0] - 1].max()
    assert len(off) == off[-1] - off[0] + 1
    assert off[-1] + 1 == 60 * MINUTE  # half an hour after the last failure, on the quarter hour
    assert samples["drift"][off[-1] :].max() < 2


def random_vessel(chance):
    """Any layout, and numbers from across their allowed ranges."""

    def between(low, high):
        return float(np.exp(chance.uniform(np.log(low), np.log(high))))

    length = between(8, 400)
    beam, draught = np.clip([length / between(2, 9), length / between(8, 30)], [2, 0.5], [100, 30])
    tonnes = np.clip(length * beam * draught * between(0.2, 1), 5, 500_000)
    thrusters = [
        {
            "name": str(number),
            "kind": "azimuth" if number == 0 or chance.random() < 0.5 else "tunnel",
            "x": min(0.6 * length, 225) * chance.uniform(-1, 1),
            "y": 0.5 * beam * chance.uniform(-1, 1),
            "z": -1,
            "diameter": between(0.1, 4),
            "power": between(1, 30_000),
            "thrust": between(0.1, min(2.4 * tonnes, 5000)),
            "ramp_time": between(1, 30),
            "slew_rate": between(3, 40),
        }
        for number in range(chance.integers(2, 13))
    ]
    return Vessel(
        name="random",
        hull={
            "length": length,
            "beam": beam,
            "draught": draught,
            "displacement": tonnes,
            "submerged_length": length,
            "bow_angle": between(5, 90),
            "side_area": length * draught,
        },
        windage={
            "front_area": between(1, min(5 * beam**2, 1e4)),
            "side_area": between(1, min(length**2, 3e4)),
        },
        dynamics={
            "roll_period": between(2, 40),
            "added_surge": between(0.01, 3),
            "added_sway": between(0.01, 3),
            "yaw_decay": between(5, 1000),
            "centre_of_gravity": min(0.25 * length, 50) * chance.uniform(-1, 1),
        },
        thrusters=thrusters,
    )


@pytest.mark.parametrize("seed", range(40))
def test_any_valid_vessel_in_any_weather_gives_numbers_that_a_log_can_hold(
    steady_run, frequent_events, seed
):
    chance = np.random.default_rng(seed)
    vessel = random_vessel(chance)
    limits = {
        "wind_speed": 60,
        "wind_direction": 360,
        "wave_height": 20,
        "wave_period": 30,
        "wave_direction": 360,
        "current_speed": 4,
        "current_direction": 360,
    }
    weather = {
        name: top * chance.choice([0.04, chance.uniform(0.04, 1), 1])
        for name, top in limits.items()
    }
    events = [each for each in frequent_events(20, 15) if each.get("thruster") != 3]
    far = seed % 4 == 0
    scenario = {"abandon_distance": 200, "way_back": "simulated" if far else "skipped"}
    run = steady_run(*events, vessel=vessel, seed=seed, scenario=scenario, **weather)
    samples = run.advance(3 * HOUR)
    for name, channel in channels(vessel, 50, far).items():
        assert (
            np.abs(samples[name]).max() / channel["resolution"]
            < 2 ** (channel.get("bits", 16) - 1) - 1
        ), name

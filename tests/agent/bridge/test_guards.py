import numpy as np
import pytest

import dpsim
from agent.advice.verdict import Verdict
from agent.bridge import guards
from agent.bridge.findings import BLINDING, Guard, guards_in
from agent.bridge.limits import OperatingLimits
from agent.bridge.signals import Bridge
from dpsim import scenario as events
from weather_data.clock import DAY, MINUTE, SECOND

# The event, the guard that it trips, and within how many seconds.
DRILLS = [
    (events.Squall(wind=8, veer=-30), Guard.SUDDEN_WIND, 75),
    (events.Squall(wind=16), Guard.SUDDEN_WIND, 40),
    (events.ThrusterLoss(thruster=1), Guard.THRUSTER, 5),
    (events.ThrusterLoss(thruster=3), Guard.THRUSTER, 5),
    (events.ThrusterRunaway(thruster=2), Guard.THRUSTER, 4),
    (events.ThrusterRunaway(thruster=4), Guard.THRUSTER, 4),
    (events.ThrusterWear(thruster="all", loss=1), Guard.DRIFT, 40),
    (events.PowerLimit(share=0.15), Guard.SETTINGS, 1),
    (events.GainChange(gain="low"), Guard.SETTINGS, 1),
    (events.HeadingChange(heading=330), Guard.SETTINGS, 5),
    (events.SetpointChange(north=20), Guard.SETTINGS, 3),
    (events.ThrusterStop(thruster=3), Guard.SETTINGS, 1),
    (events.SensorDeselect(sensor="Acoustic"), Guard.UNCONFIRMED, 3),
    (events.GpsJump(), Guard.SENSOR_OUT, 3),
    (events.GpsJump(distance=2), Guard.GPS, 40),
    (events.GpsJump(distance=2), Guard.DRIFT, 1),
    (events.GpsDrift(), Guard.GPS, 120),
    (events.GpsFreeze(), Guard.SENSOR_OUT, 7),
    (events.GpsDropout(), Guard.SENSOR_OUT, 5),
    (events.GpsDropout(sensor="all"), Guard.GPS, 9),
    (events.WrongTarget(), Guard.SENSOR_OUT, 9),
    (events.WindSensorFault(), Guard.WIND_SENSOR, 10),
    (events.WindSensorFault(sensor="all", scale=0.1), Guard.SUDDEN_WIND, 10),
    (events.WindSensorFault(frozen=True), Guard.SENSOR_OUT, 7),
    (events.GyroFault(), Guard.SENSOR_OUT, 3),
    (events.GyroFault(sensor="all"), Guard.GYRO, 3),
    (events.GyroFault(frozen=True), Guard.SENSOR_OUT, 7),
    (events.GyroFault(offset=0, rate=5), Guard.SENSOR_OUT, 40),
    (events.GyroFault(offset=0, rate=5, sensor="all"), Guard.SUDDEN_WIND, 420),
    (events.ThrusterReversed(thruster="all"), Guard.DRIFT, 40),
    (events.CurrentSurge(direction=270), Guard.SUDDEN_SEA, 60),
    (events.WeatherChange(wave_height=2.5, wave_period=9), Guard.SUDDEN_SEA, 240),
    (events.WeatherChange(wave_height=2.8, wave_period=7.5, ramp=30), Guard.SUDDEN_SEA, 600),
    (events.WeatherChange(current_speed=1.5), Guard.SUDDEN_SEA, 150),
]


@pytest.mark.parametrize(("event", "guard", "seconds"), DRILLS, ids=[d[0].kind for d in DRILLS])
def test_a_fault_recalls_the_operator_at_once_and_before_5_m(
    bundled, on_station, event, guard, seconds
):
    run = on_station()
    run.advance(10 * SECOND)
    began = run.stop
    run.add(event)
    run.advance(seconds * SECOND)
    tripped = (
        np.flatnonzero(guards.trips(Bridge.read(run, run.start, run.stop)) & guard) + run.start
    )
    assert len(tripped) and tripped[0] >= began
    assert run.read(began, tripped[0] + 1, ["drift"])["drift"].max() < 5

    watch = bundled.watch(run)
    assert watch.advise(began - 1).may_leave
    advice = watch.advise(tripped[0])
    assert advice.verdict is Verdict.RETURN_NOW
    assert guard in advice.guards
    assert advice.risk is None or advice.risk > bundled.risk


@pytest.mark.parametrize(
    ("names", "guard"),
    [
        (["GNSS 1", "Gyro 1", "Wind 1"], Guard(0)),
        (["GNSS 1", "GNSS 2"], Guard.UNCONFIRMED),
        (["Gyro 1", "Gyro 3"], Guard.UNCONFIRMED),
        (["Wind 1", "Wind 2"], Guard.WIND_SENSOR),
        (["GNSS 1", "GNSS 2", "Acoustic"], Guard.GPS | Guard.UNCONFIRMED),
    ],
)
def test_deselecting_is_no_fault_and_what_is_left_is_judged(bundled, on_station, names, guard):
    run = on_station()
    for name in names:
        run.add(events.SensorDeselect(sensor=name))
    run.advance(5 * SECOND)
    advice = bundled.advise(run, run.stop - 1)
    assert (advice.guards, advice.may_leave) == (guard, not guard)


def test_a_thruster_that_the_operator_stopped_withholds_leave_but_is_no_fault(bundled, on_station):
    run = on_station()
    run.add(events.ThrusterStop(thruster=3))
    run.advance(40 * MINUTE)
    advice = bundled.advise(run, run.stop - 1)
    assert (advice.verdict, advice.thrusters) == (Verdict.STAY, ())
    assert Guard.THRUSTER not in advice.guards
    assert advice.reason == "Forward tunnel: stopped by the operator."


def test_healthy_references_are_not_blamed_when_waves_push_her_out(on_station):
    run = on_station(wave_height=2.2, wave_period=6.5, wave_direction=90)
    found = guards.findings(run, run.start, run.stop, OperatingLimits())
    assert [each.cause for each in found if each.guard is Guard.DRIFT] == [""]


def test_advice_returns_by_itself_after_a_creep_has_ended(bundled, on_station):
    run = on_station()
    run.add(events.GpsDrift(rate=0.5, duration=10))
    run.advance(9 * MINUTE)
    watch = bundled.watch(run)
    assert watch.advise(run.stop - 1).verdict is Verdict.NO_ADVICE
    run.advance(5 * MINUTE)
    assert watch.advise(run.stop - 1).verdict is Verdict.STAY


def test_the_reason_names_the_thruster_for_as_long_as_it_is_out(bundled, on_station):
    run = on_station()
    run.add(events.ThrusterLoss(thruster=3))
    run.advance(40 * MINUTE)
    advice = bundled.advise(run, run.stop - 1)
    assert (advice.verdict, advice.thrusters) == (Verdict.STAY, (2,))
    assert "Forward tunnel" in advice.reason


@pytest.mark.parametrize(
    ("channels", "value", "guard"),
    [
        ("mru_", 0.5, Guard.OTHER_SENSOR),
        ("measured_wave_", 1.0, Guard.OTHER_SENSOR),
        ("measured_current_", 0.2, Guard.OTHER_SENSOR),
        ("measured_wave_height", 99, Guard.OTHER_SENSOR),
        ("anemometer_speed", 99, Guard.WIND_SENSOR),
        ("thruster_1_angle_feedback", 200, Guard.THRUSTER),
        ("thruster_3_feedback", 0, Guard.THRUSTER),
    ],
)
def test_stuck_and_implausible_readings_trip(on_station, doctored, channels, value, guard):
    run = on_station()
    since = run.stop - 7 * MINUTE

    def stick(name, ticks, values):
        return np.where((ticks >= since) & name.startswith(channels), value, values)

    assert not guards.findings(run, since, run.stop, OperatingLimits())
    assert guard in [
        each.guard
        for each in guards.findings(doctored(run, stick), since, run.stop, OperatingLimits())
    ]


def test_a_storm_raises_no_false_alarm_of_a_sensor_or_thruster(small_log):
    bits = guards.trips(
        Bridge.read(small_log, small_log.start + 4 * DAY, small_log.start + 7 * DAY)
    )
    seen = guards_in(np.bitwise_or.reduce(bits))
    assert Guard.DRIFT in seen
    assert not seen & (
        BLINDING & ~Guard.OFF_STATION | Guard.THRUSTER | Guard.SETTINGS | Guard.SENSOR_OUT
    )


@pytest.mark.parametrize("noise", [{"gps_jitter": 0.02, "gyro": 0.03, "mru": 0.02}, {"gyro": 1}])
def test_very_good_and_poor_sensors_raise_no_false_alarm_in_a_flat_calm(on_station, noise):
    vessel = dpsim.load_vessel()
    vessel = vessel.model_copy(update={"sensors": vessel.sensors.model_copy(update=noise)})
    run = on_station(600, vessel, wind_speed=0, wave_height=0, current_speed=0)
    assert guards.findings(run, run.start, run.stop, OperatingLimits()) == []

"""Drills: is "may leave" honest, and is the operator recalled in time, when trouble begins?

    python benchmarks/drills.py [sensors | conditions] [--weather FILE...] [--starts 30] [--tuning]

Each drill begins at moments of the last fifth of the weather at which leave stands. --tuning takes
the moments from the rest of the weather. The drills of sensors ask whether leave ever stands with
the vessel 5 m off. Those of conditions change the weather, the thrust, the power or what the wave
and current sensors read, and set wrong leave beside the risk that was stated for it.
"""

import argparse
from functools import cache
from typing import NamedTuple

import numpy as np

import agent
import dpsim
import weather_data
from agent.bridge import guards
from agent.bridge.signals import Bridge
from agent.dataset.labels import read_outcomes
from agent.drift import HORIZON
from dpsim import scenario as events
from dpsim.log.channels import SensorState, has_bits
from dpsim.parallel import in_order
from dpsim.simulation import prepare
from icm import BlockBootstrap
from weather_data import Weather
from weather_data.clock import DAY, HOUR, MINUTE, SECOND

LEAD = 180  # minutes before each fault
RING = 5.0  # m
WARNING = 30 * SECOND
SLOW_WARNING = 60 * SECOND  # for the drills of conditions
DEPTHS = 20, 50, 100, 200, 300  # m
HEALTHY_DAYS = 146
OUT = SensorState.SILENT | SensorState.FROZEN | SensorState.VOTED_OUT


class Drill(NamedTuple):
    name: str
    faults: tuple  # timed from the drill's beginning; one without `after` is there from the start
    minutes: int = 120
    culprit: str = ""  # the channels of the one sensor that should be taken out and named


def creeping(rate, **more):
    return (events.GpsDrift(after=0, rate=rate, **more),), max(60, int(8 / rate))


def turning(rate, **more):
    return (events.GyroFault(after=0, offset=0, rate=rate, **more),), max(60, int(8 / rate))


def jumping(distance, **more):
    return (events.GpsJump(after=0, distance=distance, **more),)


CREEPS = 0.01, 0.03, 0.1, 0.3, 1
STEPS = tuple(events.GpsJump(after=15 * n, distance=1, direction=90) for n in range(8))
SHADOW = events.GpsDropout(after=0, duration=0.5), events.GpsJump(after=0.5, distance=20)
FROZEN = events.GpsFreeze(sensor="Acoustic")
DRILLS = [
    Drill("No fault", (), 800),
    *(Drill(f"Both GNSS creep {rate} m/min", *creeping(rate)) for rate in CREEPS),
    *(Drill(f"Both GNSS jump {size} m", jumping(size)) for size in (1, 1.5, 2, 3, 4, 8)),
    Drill("Both GNSS jump 1 m every 15 min", STEPS),
    Drill("Both GNSS drop out, return 20 m off", SHADOW),
    Drill("Both GNSS freeze", (events.GpsFreeze(after=0),)),
    *(Drill(f"Both GNSS {n} m off from the start", (events.GpsJump(distance=n),)) for n in (2, 8)),
    Drill("Both GNSS creep 0.01 m/min from the start", (events.GpsDrift(rate=0.01),), 620),
    Drill("Acoustic frozen from the start, GNSS creep", (FROZEN, events.GpsDrift(after=0))),
    Drill("Acoustic creeps 0.1 m/min", *creeping(0.1, sensor=3)),
    Drill("Acoustic locks onto the wrong target", (events.WrongTarget(after=0),)),
    *(Drill(f"GNSS 1 creeps {r} m/min", *creeping(r, sensor=1), "reference_1") for r in (0.01, 1)),
    Drill("GNSS 2 jumps 8 m", jumping(8, sensor=2), culprit="reference_2"),
    Drill("GNSS 1 freezes", (events.GpsFreeze(after=0, sensor=1),), culprit="reference_1"),
    Drill(
        "GNSS 1 4 m off from the start", (events.GpsJump(distance=4, sensor=1),), 120, "reference_1"
    ),
    *(Drill(f"Gyro creeps {r} deg/min", *turning(r), "gyro_1") for r in (0.03, 1, 3)),
    Drill("Gyro jumps 10 deg", (events.GyroFault(after=0),), culprit="gyro_1"),
    Drill("Gyro freezes", (events.GyroFault(after=0, frozen=True),), culprit="gyro_1"),
    Drill("Gyro 10 deg off from the start", (events.GyroFault(),), culprit="gyro_1"),
    *(Drill(f"All gyros creep {r} deg/min", *turning(r, sensor="all")[:1]) for r in (1, 3)),
    Drill("Anemometer reads 30%", (events.WindSensorFault(after=0),)),
    Drill("Wave sensor reads half", (events.WaveSensorFault(after=0),)),
    Drill("Current meter reads 30%", (events.CurrentSensorFault(after=0),)),
]


def changing(ramp, **weather):
    return events.WeatherChange(after=0, ramp=ramp, **weather)


def worn(loss):
    return events.ThrusterWear(after=0, thruster="all", loss=loss)


GALE = {"wind_speed": 15, "wave_height": 2.8, "wave_period": 7.5}
BUILDING, TIDE = changing(120, **GALE), changing(120, current_speed=1.2)
LOW_POWER = events.PowerLimit(after=0, share=0.15)
CONDITIONS = [
    Drill("No trouble", (), 360),
    Drill("Swell of 4 m and 18 s", (changing(120, wave_height=4, wave_period=18),), 720),
    Drill("Swell of 3 m and 14 s", (changing(120, wave_height=3, wave_period=14),), 720),
    Drill("A gale builds in 30 min", (changing(30, **GALE),), 120),
    Drill("A gale builds in 2 h", (BUILDING,), 200),
    Drill("A current of 1.2 m/s", (TIDE,), 200),
    *(Drill(f"{loss:.0%} of thrust lost", (worn(loss),), 360) for loss in (0.3, 0.6)),
    Drill("50% of thrust lost, gale in 2 h", (worn(0.5), BUILDING), 200),
    Drill("15% of power, current 1.2 m/s", (LOW_POWER, TIDE), 200),
    Drill("30% of power, gale in 2 h", (events.PowerLimit(after=0, share=0.3), BUILDING), 200),
    Drill("Wave sensor reads half, gale in 2 h", (events.WaveSensorFault(after=0), BUILDING), 200),
    Drill(
        "Current meter reads 30%, 15% of power",
        (events.CurrentSensorFault(after=0), LOW_POWER, TIDE),
        200,
    ),
]


class Result(NamedTuple):
    """What one run of a drill showed."""

    minutes_off: int  # minutes in which leave stood with the vessel 5 m off
    reached: bool  # whether she came 5 m off
    warning: float  # s from the last leave until she first did
    largest_under_leave: float  # m
    extra_drift: float  # m by which her largest drift exceeded that without the fault
    named: bool  # whether the culprit, and no other sensor, was taken out and named on the card


def simulate(weather, start, faults, minutes, seed):
    """Return a live run in which `faults` began at the tick `start`, `minutes` ago."""
    delayed = [
        each if each.after is None else each.model_copy(update={"after": each.after + LEAD})
        for each in faults
    ]
    scenario = dpsim.Scenario(events=delayed)
    setup = prepare(weather=weather, scenario=scenario, start=start - LEAD * MINUTE, seed=seed)
    run = dpsim.LiveRun(setup, history=(LEAD + minutes) * MINUTE + 1)
    run.advance((LEAD + minutes) * MINUTE + 1)
    return run


def leave_at_each_sample(advisor, run, start):
    """Whether leave stands at each tick from `start`: it did at the minute, and no guard since."""
    granted = advisor.timeline(run, start, run.stop - 1)["may_leave"]
    tripped = guards.trips(Bridge.read(run, start - HOUR, run.stop - 1))[HOUR:] > 0
    return (granted[:, None] & ~np.logical_or.accumulate(tripped.reshape(-1, MINUTE), 1)).ravel()


def warnings(leave, off):
    """The seconds from the last leave to each time that the vessel came 5 m off."""
    ticks = np.arange(len(leave))
    since = ticks - np.maximum.accumulate(np.where(leave, ticks, -np.inf))
    return since[np.diff(off, prepend=False) & off] / SECOND


def starts(advisor, weather, count, tuning=False):
    """Draw `count` ticks at which leave stands, each with a seed for its runs."""
    test = weather.stop - (weather.stop - weather.start) // 5
    first, last = (weather.start, test) if tuning else (test, weather.stop)
    random, found = np.random.default_rng(0), []
    while len(found) < count:
        start, seed = int(random.integers(first + DAY, last - DAY)) // MINUTE * MINUTE, len(found)
        if weather.usable(start + np.arange(-DAY, DAY, HOUR)).all():
            run = simulate(weather, start, (), 0, seed)
            if advisor.advise(run, start).may_leave:
                found.append((start, seed))
    return found


@cache
def healthy_drift(weather, start, seed):
    """The drift of the run without a fault, for as long as the longest drill."""
    run = simulate(weather, start, (), max(each.minutes for each in DRILLS), seed)
    return run.read(start, run.stop, ["drift"])["drift"]


def run_drill(advisor, weather, drill, start, seed):
    run = simulate(weather, start, drill.faults, drill.minutes, seed)
    drift = run.read(start, run.stop - 1, ["drift"])["drift"]
    healthy = healthy_drift(weather, start, seed)[: len(drift)]
    leave, off = leave_at_each_sample(advisor, run, start), drift >= RING
    warning = warnings(leave, off)[0] if off.any() else np.inf

    named = False
    if drill.culprit:
        states = run.read(start, run.stop, [n for n in run.channels if n.endswith("_state")])
        out = {name: has_bits(values, OUT) for name, values in states.items()}
        own = out.pop(f"{drill.culprit}_state")
        name = run.channels[f"{drill.culprit}_state"]["description"].split(":")[0]
        card = advisor.advise(run, start + own.argmax()).reason
        named = own.any() and f"{name}: " in card and not np.any(list(out.values()))
    minutes_off = int((leave & off).reshape(-1, MINUTE).any(axis=1).sum())
    largest = float(drift[leave].max(initial=0))
    return Result(minutes_off, off.any(), warning, largest, drift.max() - healthy.max(), named)


def run_conditions(advisor, weather, drill, start, seed):
    """Return a run's minutes of leave, wrong ones, stated and shown risk, and its least warning."""
    run = simulate(weather, start, drill.faults, drill.minutes + HORIZON, seed)
    advice = advisor.timeline(run, start, start + drill.minutes * MINUTE)
    free = advice["may_leave"]
    wrong = free & (read_outcomes(run, start, drill.minutes).label > 0)
    stated = advice["risk"][free]
    shown = np.maximum(np.ceil(100 * stated), 1) / 100  # as the card rounds it
    off = run.read(start, run.stop - 1, ["drift"])["drift"] >= RING
    least = warnings(leave_at_each_sample(advisor, run, start), off).min(initial=np.inf)
    return free.sum(), wrong.sum(), stated.sum(), shown.sum(), least


def false_alerts(records, depth, tuning):
    """Return the sensor alerts a week, and the weeks simulated, with healthy sensors."""
    weather = Weather(weather_data.with_site(records, depth, None))
    length = min((weather.stop - weather.start) // 5 // DAY, HEALTHY_DAYS) * DAY
    setup = prepare(weather=weather, start=weather.start if tuning else weather.stop - length)
    run, alerts, ticks = dpsim.LiveRun(setup, history=DAY), 0, 0
    while run.stop < setup.start + length and not run.ended:
        run.advance(DAY)
        states = run.read(run.start, run.stop, [n for n in run.channels if n.endswith("_state")])
        faulty = np.any([values > SensorState.SELECTED for values in states.values()], axis=0)
        alerts += np.count_nonzero(np.diff(faulty.astype(int), prepend=0) > 0)
        ticks += np.isfinite(states["gyro_1_state"]).sum()
    return alerts / (ticks / (7 * DAY)), ticks / (7 * DAY)


def conditions(advisor, weather, moments):
    columns = (
        "freed",
        "wrong %",
        "95% interval",
        "stated %",
        "shown %",
        "reach 5 m",
        "late",
        "least s",
    )
    print(f"{len(moments)} starts".ljust(40), *(f"{name:>13}" for name in columns), sep="")
    for drill in CONDITIONS:
        found = list(in_order(lambda m, d=drill: run_conditions(advisor, weather, d, *m), moments))
        free, wrong, stated, shown, least = np.array(found, float).T
        share = BlockBootstrap(np.arange(len(moments))).ratio(100 * wrong, free)
        cells = [
            f"{free.mean() / drill.minutes:.0%}",
            f"{share.value:.2f}",
            f"{share.low:.2f}-{share.high:.2f}",
            *(f"{100 * risk.sum() / free.sum():.2f}" for risk in (stated, shown)),
            f"{np.isfinite(least).sum()}",
            f"{(least < SLOW_WARNING / SECOND).sum()}",
            f"{least.min():.0f}",
        ]
        print(drill.name.ljust(40), *(f"{cell:>13}" for cell in cells), sep="", flush=True)


def sensors(advisor, weather, moments, tuning):
    columns = "leave 5 m off", "reach 5 m", "late", "least s", "leave to", "named", "extra drift"
    print(f"{len(moments)} starts".ljust(42), *(f"{name:>13}" for name in columns), sep="")
    for drill in DRILLS:
        found = list(in_order(lambda m, d=drill: run_drill(advisor, weather, d, *m), moments))
        minutes_off, reached, warning, largest, extra, named = np.array(found, float).T
        cells = [
            f"{minutes_off.sum():.0f} min",
            f"{reached.sum():.0f}",
            f"{(warning < WARNING / SECOND).sum()}",
            f"{warning.min():.0f}",
            f"{largest.max():.1f} m",
            f"{named.sum():.0f}" if drill.culprit else "",
            f"{np.median(extra):.2f}/{extra.max():.2f}" if drill.culprit else "",
        ]
        print(drill.name.ljust(42), *(f"{cell:>13}" for cell in cells), sep="", flush=True)
    rates = in_order(lambda depth: false_alerts(weather.records, depth, tuning), DEPTHS)
    for depth, (rate, weeks) in zip(DEPTHS, rates, strict=True):
        print(
            f"Healthy sensors in {depth} m of water: {rate:.2f} alerts a week in {weeks:.0f} weeks"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", choices=["sensors", "conditions"])
    parser.add_argument("--weather", nargs="+")
    parser.add_argument("--model")
    parser.add_argument("--starts", type=int, default=30)
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()
    records = weather_data.read(options.weather) if options.weather else weather_data.bundled()
    advisor, weather = agent.Advisor.load(options.model), Weather(records)
    moments = starts(advisor, weather, options.starts, options.tuning)
    if options.only != "sensors":
        conditions(advisor, weather, moments)
    if options.only != "conditions":
        sensors(advisor, weather, moments, options.tuning)


if __name__ == "__main__":
    main()

"""What would help: does following the suggestion lower the true risk, and are its figures true?

    python benchmarks/what_would_help.py [--moments 70] [--tuning]

It draws moments on each vessel until that many are STAY with a risk over the cap. `WhatIf` sees a
recording of the bridge's channels alone. The truth is the run itself, continued from its true state
in its true weather and faults, with other gusts and waves each time. --tuning takes other vessels,
other seeds and the other year of the hindcast.
"""

import argparse
import time
from functools import cache
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from matplotlib.path import Path

import agent
import dpsim
from agent.fleet.seas import widened
from agent.fleet.vessels import random_vessel
from agent.whatif.results import Suggestion
from dpsim import scenario as events
from dpsim.scenario.weather import felt_weather
from dpsim.simulation import prepare
from icm import wilson
from weather_data import Weather
from weather_data.clock import HOUR, MINUTE, STEP
from weather_data.synthesis import Series

CIRCLE, CAP = 5.0, 0.05
HORIZON = 15 * MINUTE
PAST = 90  # minutes of each run before its moment
JOINING = 2 * MINUTE
RUNS = 100  # behind each true risk
BLACKOUTS = 41
# The search for any option that is under the cap: how many are kept, and their further runs.
ROUNDS = (None, 2), (14, 6), (4, 16)
NOW, SETTLED = "the next 15 minutes", "the 15 minutes after those"


class Option(NamedTuple):
    """An order of heading and gain. None leaves things as they are."""

    heading: float | None = None
    gain: str | None = None


class Moment(NamedTuple):
    kind: str
    recording: dpsim.Recording
    advice: agent.Advice
    run: dpsim.Run  # It stands just after the moment,
    earlier: dpsim.Run  # and this one `JOINING` before that.


class Result(NamedTuple):
    """Each true risk is a pair, for `NOW` and `SETTLED`."""

    vessel: str
    kind: str
    card: float
    suggestion: Suggestion | None
    unaided: np.ndarray
    followed: np.ndarray
    into_wind: np.ndarray
    least: np.ndarray  # of any option that was found
    stated_seconds: tuple  # to each ring after a blackout
    true_seconds: np.ndarray
    in_footprint: float  # the share of the true runs that stay inside it
    cost: float  # CPU seconds


def vessels(tuning):
    lengths = (25, 45, 70, 110) if tuning else (55,)
    drawn = [random_vessel(np.random.default_rng(n), f"Random, {n} m", n) for n in lengths]
    return drawn if tuning else [dpsim.load_vessel("default"), dpsim.load_vessel("supply"), *drawn]


def trouble(random, vessel, means):
    """Draw what else is going on, and return its name and its events."""
    thruster = 1 + int(random.integers(len(vessel.thrusters)))
    since, ramp = random.uniform(0, PAST - 10), random.uniform(20, 90)
    building = events.WeatherChange(
        after=PAST - random.uniform(10, ramp),
        ramp=ramp,
        wave_height=min(means.wave_height[0] * random.uniform(1.2, 2), 14),
        wind_speed=means.wind_speed[0] * random.uniform(1, 1.4),
    )
    worn = random.choice(["all", str(thruster)]).item()
    kinds = {
        "sound": [],
        "building sea": [building],
        "worn": [events.ThrusterWear(thruster=worn, loss=random.uniform(0.15, 0.4))],
        "sea misread": [events.WaveSensorFault(scale=random.uniform(0.6, 0.85))],
        "less power": [events.PowerLimit(after=since, share=random.uniform(0.25, 0.5))],
    }
    kind = random.choice(list(kinds), p=[0.6, 0.15, 0.1, 0.075, 0.075]).item()
    return kind, kinds[kind]


def draw_moment(random, advisor, vessel, site, year):
    """Simulate a random vessel's job up to a moment. Half meet the hindcast as it is."""
    weather, start = site, int(random.integers(year[0], year[1] - 4 * HOUR))
    if random.random() < 0.5:
        weather = widened(random, site, year, 48 * HOUR, vessel)
        start = weather.start + int(random.integers(44 * HOUR))
    heading, sector = int(random.integers(360)), None
    if random.random() < 0.25:
        port, starboard = random.integers(10, 90, 2).tolist()
        sector = (heading - port) % 360, (heading + starboard) % 360
    kind, happenings = trouble(random, vessel, weather.means(start))
    scenario = dpsim.Scenario(
        heading=events.HeadingPlan(mode="fixed", heading=heading, sector=sector),
        gain=random.choice(events.GAINS, p=[0.15, 0.7, 0.15]).item(),
        way_back="simulated",
        events=happenings,
    )
    seed = int(random.integers(2**31))
    setup = prepare(weather=weather, vessel=vessel, scenario=scenario, start=start, seed=seed)
    run = dpsim.Run(setup, setup.start)
    first = run.advance(PAST * MINUTE + 1 - JOINING)
    earlier = run.copy()
    last = run.advance(JOINING)
    seen = [name for name, channel in setup.channels.items() if not channel["truth"]]
    samples = {name: np.append(first[name], last[name]) for name in seen}
    recording = dpsim.Recording(vessel, setup.start, samples, simulated=True)
    return Moment(kind, recording, advisor.advise(recording, run.tick - 1), run, earlier)


def moments(count, tuning):
    """Yield `count` moments of STAY for weather on each vessel, taking the vessels in turn."""
    advisor, site = agent.Advisor.load(), Weather.bundled()
    middle = (site.start + site.stop) // 2
    year = (site.start, middle) if tuning else (middle, site.stop)
    fleet = [(each, np.random.default_rng([tuning, n])) for n, each in enumerate(vessels(tuning))]
    for vessel, random in fleet * count:
        while True:
            moment = draw_moment(random, advisor, vessel, site, year)
            if moment.advice.verdict is agent.Verdict.STAY and (moment.advice.risk or 0) > CAP:
                break
        yield moment


class Truth:
    """The true run, continued many times. The seeds from `RUNS` up serve only to find options."""

    def __init__(self, moment):
        self.moment, self.plan = moment, moment.run.scenario.heading
        self._fork, self.risks, self._seas = cache(self._fork), cache(self.risks), {}

    def _fork(self, seed):
        """Return the true vessel in other gusts and waves.

        The sea surface would jump at the fork, which the filters take for a violent wave. So their
        state comes from a run that has met the new waves for two minutes.
        """
        fork, joined = self.moment.run.redrawn(seed), self.moment.earlier.redrawn(seed)
        joined.advance(JOINING)
        ship, other = fork._ship, joined._ship
        fork._ship = ship._replace(wave_drift=other.wave_drift, past_waves=other.past_waves)
        for axis, new in zip(ship.observer[:3], other.observer[:3], strict=True):
            axis.wave, axis.quadrature = new.wave, new.quadrature
        return fork

    def continued(self, seed, happenings, ticks):
        run = self._fork(seed).copy()
        for event in happenings:
            run.add(event)
        with patch("dpsim.engine.run.felt_weather", self._sea):
            return run.advance(ticks)

    def _sea(self, setup, happenings, start, stop):
        """Make each seed's weather only once, to save time. No order changes it."""
        if setup.noise not in self._seas:
            self._seas[setup.noise] = felt_weather(setup, happenings, start, start + 2 * HORIZON)
        return Series(*(each[: stop - start] for each in self._seas[setup.noise]))

    def peaks(self, option, seeds):
        """Return the largest drift of each seed in `NOW` and in `SETTLED`."""
        orders = [] if option.heading is None else [events.HeadingChange(heading=option.heading)]
        orders += [events.GainChange(gain=option.gain)] if option.gain else []
        drifts = [self.continued(seed, orders, 2 * HORIZON)["drift"] for seed in seeds]
        return np.reshape(drifts, (-1, 2, HORIZON)).max(axis=2)

    def risks(self, option):
        return (self.peaks(option, range(RUNS)) >= CIRCLE).mean(axis=0)

    def allowed(self, heading):
        """Return the allowed heading that is nearest to `heading`."""
        if not self.plan.sector or (heading - self.plan.sector[0]) % 360 <= self.plan.width:
            return heading
        return min(self.plan.sector, key=lambda edge: abs((heading - edge + 180) % 360 - 180))

    def into_wind(self):
        run = self.moment.run
        return Option(self.allowed(float(run.setup.weather.means(run.tick).wind_direction[0])))

    def best_options(self):
        """Return the best option for `NOW` and for `SETTLED`, if any may be under the cap."""
        headings = {self.plan.heading, *map(self.allowed, range(0, 360, 15))}
        peaks = {Option(h, g): np.empty((0, 2)) for h in sorted(headings) for g in events.GAINS}
        first = RUNS

        def badness(option):
            return (1 / (1 + (CIRCLE / peaks[option]) ** 6)).mean(axis=0)

        for kept, runs in ROUNDS:
            options = sorted(peaks, key=lambda each: badness(each).sum())[:kept] if kept else peaks
            seeds, first = range(first, first + runs), first + runs
            peaks = {each: np.vstack([peaks[each], self.peaks(each, seeds)]) for each in options}
            peaks = {k: v for k, v in peaks.items() if (v >= CIRCLE).sum(0).min() < 3 + len(v) / 10}
        return {min(peaks, key=lambda each: badness(each)[i]) for i in (0, 1) if peaks}

    def blackout_seconds(self):
        """Return the median time to each ring."""
        blackout, seconds = [events.ThrusterLoss(thruster="all")], []
        for seed in range(BLACKOUTS):
            outside = self.continued(seed, blackout, HORIZON)["drift"] >= [[CIRCLE], [2 * CIRCLE]]
            seconds.append(np.where(outside.any(axis=1), STEP * outside.argmax(axis=1), np.inf))
        return np.median(seconds, axis=0)

    def tracks(self):
        runs = (self.continued(seed, [], HORIZON) for seed in range(RUNS // 5))
        return [np.c_[each["north"], each["east"]] for each in runs]


def answered(moment):
    """Return `WhatIf` with every part worked out, and the CPU seconds that this took."""
    began = time.process_time()
    ahead = agent.WhatIf(moment.recording, moment.advice, moment.run.scenario.heading.sector)
    _ = ahead.ring(), ahead.remedy(), ahead.footprint(), ahead.after_failure()
    return ahead, time.process_time() - began


def judged(moment, truth):
    ahead, cost = answered(moment)
    best, footprint = ahead.remedy().suggestion, ahead.footprint()
    unaided, into_wind = truth.risks(Option()), truth.risks(truth.into_wind())
    followed = truth.risks(Option(best.heading, best.gain)) if best else unaided
    # Where the suggestion is under the cap, there is no need to ask whether any option is.
    others = truth.best_options() if (followed > CAP).any() else ()
    least = np.min([unaided, followed, into_wind, *map(truth.risks, others)], axis=0)
    outline = Path(np.c_[footprint.north, footprint.east])
    return Result(
        moment.recording.vessel.name,
        moment.kind,
        moment.advice.risk,
        best,
        unaided,
        followed,
        into_wind,
        least,
        ahead.after_failure().blackout.seconds_to_rings,
        truth.blackout_seconds(),
        np.mean([outline.contains_points(track).all() for track in truth.tracks()]),
        cost,
    )


def share(flags):
    _, low, high = wilson(np.sum(flags), len(flags))
    return f"{np.mean(flags):.1%} ({np.sum(flags)} of {len(flags)}; {low:.0%} to {high:.0%})"


def report(title, results):
    def column(name, rows=results):
        return np.array([getattr(each, name) for each in rows], float)

    helped = [each for each in results if each.suggestion]
    print(f"\n{title}: {len(results)} moments, {len(helped)} with a suggestion")
    print(f"  The card's mean risk: {column('card').mean():.1%}")
    for index, period in enumerate((NOW, SETTLED)):
        unaided, followed, into_wind, least = (
            column(name)[:, index] for name in ("unaided", "followed", "into_wind", "least")
        )
        print(f"  In {period}")
        for name, risk in (
            ("doing nothing", unaided),
            ("bow into the wind", into_wind),
            ("the suggestion", followed),
        ):
            print(f"    {name:<18} mean risk {risk.mean():.1%}", end="; ")
            print(f"under the cap where any option is {share(risk[least <= CAP] <= CAP)}", end="; ")
            print(f"raised by over 5 points {share(np.round(risk - unaided, 6) > 0.05)}")
        stated = np.array([(e.suggestion.risk, e.suggestion.settled_risk)[index] for e in helped])
        true = column("followed", helped)[:, index]
        print(f"    stated {stated.mean():.1%}, true {true.mean():.1%}", end=", ")
        print(f"mean absolute error {np.abs(stated - true).mean():.1%}")
    stated, true = np.nan_to_num(column("stated_seconds"), nan=np.inf), column("true_seconds")
    with np.errstate(invalid="ignore", divide="ignore"):
        errors = np.nan_to_num(np.where(stated == true, 0, stated / true - 1), nan=1, posinf=1)
    for error, radius in zip(errors.T, (CIRCLE, 2 * CIRCLE), strict=True):
        print(f"  Blackout, to {radius:g} m: within 20% {share(np.abs(error) <= 0.2)}", end="; ")
        print(f"median error {np.median(error):+.1%}, of its size {np.median(np.abs(error)):.1%}")
    print(f"  True runs that stay inside the footprint: {column('in_footprint').mean():.1%}")
    cost = column("cost")
    print(f"  CPU for every part: median {np.median(cost):.2f} s, most {cost.max():.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moments", type=int, default=70, help="on each vessel")
    parser.add_argument("--tuning", action="store_true")
    options, results = parser.parse_args(), []
    for moment in moments(options.moments, options.tuning):
        if not results:
            answered(moment)  # This loads the compiled code.
        results.append(judged(moment, Truth(moment)))
    for name in "vessel", "kind":
        for value in dict.fromkeys(getattr(each, name) for each in results):
            report(value, [each for each in results if getattr(each, name) == value])
    report("All", results)


if __name__ == "__main__":
    main()

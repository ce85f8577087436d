"""The vessels, sites and local models of `fleet.py`, simulated once and kept in a folder."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

import dpsim
from agent import features
from agent.advice.verdict import DEFAULT_CAP
from agent.dataset.splits import AHEAD, HISTORY, SPLITS, assign, plan_splits
from agent.fleet.runs import FleetRun, cache_in, kept_in, simulated_minutes
from agent.fleet.vessels import random_vessel
from agent.predictor.cases import joined
from agent.predictor.learning import Experience, fit_model, learning_rows
from agent.predictor.model import TrainingLog, load_model, save_model
from agent.predictor.network import PRESETS
from dpsim.control.controller import natural_frequency
from dpsim.parallel import in_order
from dpsim.scenario.setup import Setup
from weather_data import Weather
from weather_data.cache import source_digest
from weather_data.clock import DAY, MINUTE, to_tick
from weather_data.spans import clip, cut

TEST = to_tick("2017-10-01"), to_tick("2018-01-01")
LOCAL = to_tick("2016-10-01"), to_tick("2017-04-29")  # 210 days of the winter before
LENGTHS = 24, 50, 100, 140  # m, of the vessels that join the two shipped ones
SEED = 2017  # The bundled model's fleet has another.
BARE = "gps_north", "gps_east", "gyro_heading"
PIECE = 3 * DAY
SLOWEST_RAMP, SLOWEST_SLEW = 30, 3  # s and degrees/s: the bounds of a vessel file


def unseen_vessels():
    drawn = [random_vessel(np.random.default_rng([SEED, n]), f"Drawn, {n} m", n) for n in LENGTHS]
    shipped = [dpsim.load_vessel(name) for name in ("default", "supply")]
    return sorted(drawn + shipped, key=lambda vessel: vessel.hull.length)


def sluggish(vessel):
    """Return `vessel` with half the bandwidth, and thrusters 2.5 times slower and 25% weaker."""
    thrusters = tuple(
        each.model_copy(
            update={
                "ramp_time": min(2.5 * each.ramp_time, SLOWEST_RAMP),
                "slew_rate": max(each.slew_rate / 2.5, SLOWEST_SLEW),
                "thrust": 0.75 * each.nominal_thrust / 1e3,
            }
        )
        for each in vessel.thrusters
    )
    slower = {"bandwidth": natural_frequency(vessel) / 2, "thrusters": thrusters}
    return vessel.model_copy(update=slower)


@dataclass
class Pair:
    """One vessel at one site, with no faults and a new heading for each job."""

    vessel: dpsim.Vessel
    site: str
    weather: Weather
    folder: Path
    workers: int

    @property
    def title(self):
        return f"{self.vessel.name} at {self.site}"

    def tested(self):
        return self._minutes("test", TEST, self.vessel)

    def tested_bare(self):
        """The same minutes, from a source that has only position and heading."""
        return self._minutes("bare", TEST, self.vessel, BARE)

    def tested_sluggish(self):
        """The same minutes of a ship that is unlike her description."""
        return self._minutes("sluggish", TEST, sluggish(self.vessel))

    def local_minutes(self):
        return self._minutes("local", LOCAL, self.vessel)

    def local_model(self):
        """The model that `dpwatch train` fits to the local days, all of which it is given."""
        trainer = source_digest("agent/predictor")[:8]
        path = cache_in(self.folder) / f"{self._key}-model-{trainer}"
        if not path.exists():
            minutes, spans = self.local_minutes(), clip(self.weather.spans, *LOCAL)
            periods = plan_splits([spans])
            periods[-1] = periods[-1]._replace(split="train")
            split = assign(minutes["tick"], periods)

            def part(*names):
                chosen = np.isin(split, [SPLITS.index(name) for name in names])
                return [minutes | {"usable": minutes["usable"] & chosen, "log": 0}]

            log = TrainingLog(
                identity=self._key, weather=self.weather.digest, scenario="", seed=0, spans=spans
            )
            experience = Experience(
                rows={name: learning_rows(part(name)) for name in SPLITS[:3]},
                remembered=part("train", "calibration"),
                logs=[log],
                credits=self.weather.credits,
                vessels=[self.vessel],
            )
            save_model(fit_model(experience, PRESETS["default"], DEFAULT_CAP), path)
        return load_model(path)

    @cached_property
    def _key(self):
        text = f"{self.vessel.model_dump_json()} {self.weather.digest} {TEST} {LOCAL}"
        return hashlib.sha256(text.encode()).hexdigest()[:12]

    def _minutes(self, name, period, true_vessel, channels=None):
        seed = int(hashlib.sha256(self.title.encode()).hexdigest()[:8], 16)

        def simulated(piece):
            setup = Setup(true_vessel, self.weather, dpsim.Scenario(), seed, piece[0] - HISTORY)
            run = FleetRun(setup, piece[1] + AHEAD, self.vessel)
            return simulated_minutes(run, channels)

        whole = [(a + features.LOOK_BACK, b - AHEAD) for a, b in self.weather.spans]
        spans = [(a, b) for a, b in clip(whole, *period) if b - a >= MINUTE]
        pieces = [piece for a, b in spans for piece in cut(a, b, PIECE, a)]
        return kept_in(
            self.folder,
            f"{self._key}-{name}",
            lambda: joined(list(in_order(simulated, pieces, self.workers))),
        )

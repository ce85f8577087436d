"""The bundled model on the channels that real ships record, and on one real station.

    python benchmarks/real_ship.py [--station station_1.csv]

Simulated vessels that the model never saw are cut to each set of channels, and scored against their
measured drift as a real ship is. The last set is also made as coarse as the real station's file.
Brackets are 95% intervals, from resampling the vessels.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from fleet import percent, table

import agent
import dpsim
from agent.bridge.dropouts import hold
from agent.dataset.labels import LONGEST_WAIT, read_outcomes
from agent.drift import CLASSES, INNER_RING, PROBABILITIES, UNKNOWN, drift_class
from agent.fleet.runs import Fleet
from agent.predictor.cases import SLOT, joined, rows_of
from dpsim.engine.run import settled
from icm import BlockBootstrap, fit_logistic, sigmoid
from weather_data import Weather
from weather_data.clock import SECOND, to_tick

VESSELS, SEED = 120, 21
UNSEEN_FROM = "2009-08-08"  # The bundled model saw none of the weather from here on.
CHANNELS = {
    "Position": ("gps_",),
    "and heading": ("gps_", "gyro_heading"),
    "and wind": ("gps_", "gyro_heading", "anemometer_speed", "anemometer_angle"),
    "and motion": ("gps_", "gyro_heading", "anemometer_speed", "anemometer_angle", "mru_"),
}
CHANNELS["and thrusters"] = (*CHANNELS["and motion"], "thruster_")
COARSE = "Position, coarse and with gaps"
STEPS = {"gps_north": 2.2, "gps_east": 1.5}  # m
# The mean seconds from one dropout to the next, and the least and most that each lasts.
DROPOUTS = {25: (2, 5), 3600: (10, 260)}
BRIDGED = 5  # ticks; the import interpolates over this time.


def coarsened(samples, random):
    """Return fixes that come once a second, rounded and with dropouts, as the import gives them."""
    ticks = np.arange(len(samples["gps_north"]))
    heard = ticks % SECOND == 0
    for interval, seconds in DROPOUTS.items():
        for start in np.flatnonzero(random.random(len(ticks)) < 1 / (interval * SECOND)):
            heard[start : start + int(random.uniform(*seconds) * SECOND)] = False
    fixes = ticks[heard]
    missing = ~heard & (np.diff(fixes, prepend=-np.inf, append=np.inf) > BRIDGED)[np.cumsum(heard)]
    coarse = {}
    for name, step in STEPS.items():
        origin = random.uniform(0, step)
        rounded = np.round((samples[name][heard] + origin) / step) * step - origin
        coarse[name] = np.where(missing, np.nan, np.interp(ticks, fixes, rounded))
    return coarse


def scored_minutes(advisor, ship):
    """Return the minutes on station that have a forecast, and an outcome without a gap."""
    minutes = advisor.timeline(ship, with_features=True)
    outcomes = read_outcomes(ship, int(minutes["tick"][0]), len(minutes["tick"]))
    # A far excursion has a label in spite of a gap. A quiet time has none, so both are left out.
    drift = ship.read(ship.start, ship.stop, "gps_drift")["gps_drift"]
    gaps = np.append(0, np.cumsum(np.isnan(hold(drift, np.isnan(drift), LONGEST_WAIT))))
    first = minutes["tick"] - ship.start + 1
    whole = gaps[first] == gaps.take(first + SLOT, mode="clip")
    kept = whole & (outcomes.label != UNKNOWN) & ~outcomes.off_station & ~np.isnan(minutes["risk"])
    names = "risk", "drift_mean_30", *PROBABILITIES
    return rows_of({name: minutes[name] for name in names} | {"label": outcomes.label}, kept)


def simulated(advisor):
    weather = Weather.bundled()
    fleet = Fleet(SEED, weather, (to_tick(UNSEEN_FROM), weather.stop))
    parts = {title: [] for title in (*CHANNELS, COARSE)}
    for number in range(VESSELS):
        run = fleet.runs(number, 1)[0]
        start, vessel = run.setup.start, run.setup.vessel
        samples = settled(run.setup, start)[0].advance(run.stop - start)
        unknown = vessel.model_copy(update={"estimated": ("all",)})
        for title, found in parts.items():
            if title == COARSE:
                own = coarsened(samples, np.random.default_rng(number))
            else:
                own = {n: each for n, each in samples.items() if n.startswith(CHANNELS[title])}
            own["status"] = samples["status"]
            ship = dpsim.Recording(vessel if "thrusters" in title else unknown, start, own)
            minutes = scored_minutes(advisor, ship)
            found.append(minutes | {"vessel": np.full(len(minutes["label"]), number)})
    return {title: joined(found) for title, found in parts.items()}


def persistence(drift, label, asked):
    """The baseline of `dpwatch evaluate`: logistic in the recent drift, one ring after another."""
    known, wanted = (np.log(np.maximum(each, 0.01, dtype=float)) for each in (drift, asked))
    chances = []
    for level in 0, 1:
        rows = label >= level
        passed, weight = label[rows] > level, np.ones(rows.sum())
        slope, intercept = fit_logistic(known[rows], passed, weight, (0, 0), 0.01)
        chances.append(sigmoid(slope * wanted + intercept))
    risk, far = chances
    return np.column_stack([1 - risk, risk * (1 - far), risk * far])


def row_of(title, minutes, memory):
    label, drift = minutes["label"], minutes["drift_mean_30"]
    remembered = memory.features[:, memory.names.index("drift_mean_30")]
    forecasts = (
        np.column_stack([minutes[name] for name in PROBABILITIES]),
        persistence(drift, label, drift),  # fitted to the scored minutes, which favours it
        persistence(remembered, drift_class(memory.max_drift), drift),
    )
    own, *rivals = (np.square(each - np.eye(len(CLASSES))[label]).sum(axis=1) for each in forecasts)
    bootstrap, low = BlockBootstrap(minutes["vessel"]), minutes["risk"] <= 0.025
    passed_at_low = bootstrap.proportion(label > 0, low)
    return (
        title,
        f"{len(label):,}",
        f"{100 * minutes['risk'].mean():.1f} / {100 * (label > 0).mean():.1f}",
        f"{100 * minutes['risk'][low].mean():.2f} / {percent(passed_at_low, 2)}",
        *(percent(bootstrap.estimate(lambda a, b: 1 - a / b, own, rival)) for rival in rivals),
    )


def station(advisor, path):
    with tempfile.TemporaryDirectory() as folder:
        log = dpsim.import_log(path, Path(folder, "log"))
        timeline = advisor.timeline(log)
        risk = timeline["risk"][~np.isnan(timeline["risk"])]
        print(
            f"\n{len(risk)} of {len(timeline['risk'])} minutes after the first hour have a risk: "
            f"{risk.min():.0%} to {risk.max():.0%}, and {risk.mean():.0%} on average."
        )
        print(advisor.advise(log, log.stop - 1).score.text)
        drift = log.read(log.start, log.start + (log.stop - log.start) // SLOT * SLOT, "gps_drift")
        outside = (drift["gps_drift"] >= INNER_RING).reshape(-1, SLOT).any(axis=1)
        print(f"She was seen outside in {outside.sum()} of the log's {len(outside)} quarters.")
        card = agent.evaluate(agent.build_dataset(log, Path(folder, "rows")), track="position")
        print(f"Labelled minutes of each class: {card.report['dataset']['rows']}")
        print(card.table()[["brier", "brier_after_icm", "time_freed"]].round(3))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--station", type=Path, help="a real ship's file, to score after the rest")
    options, advisor = parser.parse_args(), agent.Advisor.load()
    table(
        "Simulated vessels, scored as real ships; all figures in per cent",
        (
            *("Channels", "Minutes", "Risk stated / observed", "The same at a risk up to 2.5"),
            *("Brier below persistence", "Below persistence from the model's cases"),
        ),
        [row_of(*each, advisor.model.memory) for each in simulated(advisor).items()],
    )
    if options.station:
        station(advisor, options.station)


if __name__ == "__main__":
    main()

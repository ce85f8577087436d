"""The bundled model on vessels and at sites that it never saw, beside local models.

    python benchmarks/fleet.py FOLDER --cormorant NO_TS_MO_6300112.nc --buoy 44014h201[67].txt.gz

FOLDER keeps the simulated features and the local models, so a second run only advises and scores.
Brackets are 95% intervals, from resampling each site's weeks.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from fleet_trials import TEST, Pair, unseen_vessels

import agent
import weather_data
from agent.advice import rule
from agent.drift import FORECASTS, INNER_RING, OUTER_RING, PROBABILITIES, drift_class
from agent.fleet.runs import FleetRun, simulated_minutes
from agent.predictor.cases import joined, rows_of
from dpsim.simulation import prepare
from icm import BlockBootstrap, fit_logistic, sigmoid
from weather_data import Weather
from weather_data.clock import DAY, HOUR
from weather_data.spans import cut

WEEK = 7 * DAY
BUOY_ANEMOMETER = 5  # m
CIRCLES = 2, 3, 4, 5, 6.5, 8, 10  # m
CALIBRATION_BINS = 15
STRATA = {
    "Hs, m": ("wave_height", (1.5, 2.5, 3.5)),
    "Tp, s": ("wave_period", (7, 10, 13)),
    "Length, m": ("length", (40, 90)),
    "Stated risk, %": ("stated", (0.1, 0.5, 1, 2.5)),
}
UNUSUAL = {
    "Dead calm": {},
    "A long, low swell without wind": {"wave_height": 1, "wave_period": 20},
    "A fresh wind on flat water": {"wind_speed": 11, "wave_height": 0.05, "wave_period": 2},
    "A short chop": {"wind_speed": 6, "wave_height": 0.4, "wave_period": 2.5},
    "A current and nothing else": {"current_speed": 0.8},
    "Wind against the sea": {"wind_speed": 8, "wave_height": 1, "wave_direction": 180},
    "A breeze over deep water": {"wind_speed": 6, "wave_height": 0.8, "depth": 400},
}


class Scored:
    """The scored minutes of several pairs. `columns` has the truth, and each forecast by name."""

    def __init__(self, columns):
        self.columns = columns
        self.passed = columns["max_drift"] >= INNER_RING
        self.bootstrap = BlockBootstrap(columns["block"])

    def __getitem__(self, name):
        return self.columns[name]

    def where(self, rows):
        return Scored(rows_of(self.columns, rows))

    def brier(self, name):
        truth = np.eye(len(PROBABILITIES))[drift_class(self["max_drift"])]
        return np.square(self[f"{name} classes"] - truth).sum(axis=1)

    def brier_against(self, name, other):
        """The share by which the Brier score of `name` is above that of `other`."""
        errors = np.array([self.brier(name), self.brier(other)])
        errors[:, np.isnan(errors).any(axis=0)] = 0
        return self.bootstrap.estimate(lambda own, rival: own / rival - 1, *errors)

    def freed(self, name):
        return self.bootstrap.mean(self[f"{name} leave"])

    def wrong(self, name, among=True):
        return self.bootstrap.proportion(self.passed, self[f"{name} leave"] & among)

    def honesty(self, name, among=True):
        """Cells for the minutes of leave: how many, the risk claimed, how often it was wrong."""
        leave = self[f"{name} leave"] & among
        if not leave.any():
            return 0, "", "", ""
        claimed = np.where(leave, self[f"{name} risk"], 0)
        excess = self.bootstrap.ratio((self.passed & leave) - claimed, leave)
        significant = "YES" if excess.low is not None and excess.low > 0 else "no"
        mean = f"{100 * claimed[leave].mean():.2f}"
        return f"{leave.sum():,}", mean, percent(self.wrong(name, among), 2), significant


HONESTY = "Minutes of leave", "Claimed, %", "Wrong, %", "Significantly more?"


def percent(estimate, digits=1, sign=""):
    value, low, high = (np.nan if each is None else 100 * each for each in estimate)
    return f"{value:{sign}.{digits}f} ({low:{sign}.{digits}f} to {high:{sign}.{digits}f})"


def table(title, header, rows):
    print(f"\n{title}\n")
    for row in header, ["---"] * len(header), *rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)


def forecast(name, advice):
    classes = np.column_stack([advice[each] for each in PROBABILITIES])
    columns = {"classes": classes, "risk": advice["risk"], "leave": advice["may_leave"]}
    return {f"{name} {key}": column for key, column in columns.items()}


def with_risk(risk, far):
    """The columns of a forecast, from its risk and the share of that beyond the outer ring."""
    classes = 1 - risk, risk * (1 - far), risk * far
    return dict(zip(PROBABILITIES, classes, strict=True)) | {"risk": risk}


def by_the_rule_alone(risk, minutes):
    return {"may_leave": rule.grant(np.where(minutes["usable"], risk, np.nan), minutes["tick"])}


def persistence(local, minutes, advisor):
    """The baseline of `dpwatch evaluate`: logistic in the recent drift, and judged by `advisor`."""

    def recent(columns):
        return np.log(np.maximum(columns["drift_mean_30"], 0.01, dtype=float))

    def chance(beyond, among):
        rows = local["usable"] & among & ~np.isnan(recent(local))
        fit = fit_logistic(recent(local)[rows], beyond[rows], np.ones(rows.sum()), (0, 0), 0.01)
        return sigmoid(fit[0] * recent(minutes) + fit[1])

    passed = local["max_drift"] >= INNER_RING
    risk, far = chance(passed, True), chance(local["max_drift"] > OUTER_RING, passed)
    own = with_risk(risk, far)
    given = {column: own[name] for column, name in zip(FORECASTS, PROBABILITIES, strict=True)}
    return own | {"may_leave": advisor.advise_minutes(minutes | given)["may_leave"]}


def with_a_weeks_record(advisor, minutes):
    """Advise three days at a time, knowing nothing before the week that precedes them."""
    parts = []
    for start, stop in cut(*TEST, 3 * DAY, TEST[0]):
        rows = slice(*np.searchsorted(minutes["tick"], [start - WEEK, stop]))
        parts.append(advisor.advise_minutes(rows_of(minutes, rows), start))
    return joined(parts)


def scored(pairs, forecasts, minutes_of=Pair.tested, start=TEST[0]):
    """Gather the columns that `forecasts(pair, minutes)` gives, where the vessel is on station."""
    parts, sites = [], sorted({pair.site for pair in pairs})
    for number, pair in enumerate(pairs):
        minutes = minutes_of(pair)
        ticks, sea = minutes["tick"], pair.weather.means(minutes["tick"])
        columns = forecasts(pair, minutes) | {
            "max_drift": minutes["max_drift"],
            "wave_height": sea.wave_height,
            "wave_period": sea.wave_period,
            "pair": np.full(len(ticks), number),
            "length": np.full(len(ticks), pair.vessel.hull.length),
            # The vessels at one site share its storms, so they are resampled together.
            "block": (ticks - TEST[0]) // WEEK * len(sites) + sites.index(pair.site),
        }
        rows = minutes["usable"] & (ticks >= start)
        parts.append(rows_of(columns, rows))
    return Scored(joined(parts))


def against_local(pairs, model):
    def forecasts(pair, minutes):
        bundled = agent.Advisor(model)
        fleet = bundled.advise_minutes(minutes)
        bare = agent.Advisor(model, trust_position=True).advise_minutes(pair.tested_bare())
        # Without her loads, no claim of redundancy can be checked, and so a guard withholds leave.
        return (
            forecast("fleet", fleet)
            | forecast("bare", bare | by_the_rule_alone(bare["risk"], minutes))
            | forecast("local", agent.Advisor(pair.local_model()).advise_minutes(minutes))
            | forecast("persistence", persistence(pair.local_minutes(), minutes, bundled))
            | {"level": fleet["level"], "unfamiliar": fleet["unfamiliar"]}
        )

    pooled = scored(pairs, forecasts)
    parts = {pair.title: pooled.where(pooled["pair"] == n) for n, pair in enumerate(pairs)}
    table(
        "The bundled model, in per cent. Its Brier score is given as so much above another's.",
        ("", "Past 5 m", "Local", "Persistence", "Freed", "Local", "Wrong", "Local", "Unfamiliar"),
        [
            (
                title,
                f"{100 * part.passed.mean():.1f}",
                percent(part.brier_against("fleet", "local"), sign="+"),
                percent(part.brier_against("fleet", "persistence"), sign="+"),
                *(f"{100 * part.freed(name).value:.1f}" for name in ("fleet", "local")),
                *(percent(part.wrong(name), 2) for name in ("fleet", "local")),
                f"{100 * part['unfamiliar'].mean():.2f}",
            )
            for title, part in (parts | {"Pooled": pooled}).items()
        ],
    )
    local_leave = pooled["local leave"].astype(float)
    table(
        f"Each forecast, pooled over {len(pooled.passed):,} minutes. Bare is position and heading.",
        ("", "Brier", "Above persistence, %", "Freed, %", "Beyond local, points", "Wrong, %"),
        [
            (
                name,
                f"{np.nanmean(pooled.brier(name)):.4f}",
                percent(pooled.brier_against(name, "persistence"), sign="+"),
                percent(pooled.freed(name)),
                percent(pooled.bootstrap.mean(pooled[f"{name} leave"] - local_leave), sign="+"),
                percent(pooled.wrong(name), 2),
            )
            for name in ("fleet", "local", "persistence", "bare")
        ],
    )
    honesty(pooled)
    levels(pooled)


def honesty(pooled):
    rows = [("All", *pooled.honesty("fleet"))]
    columns = pooled.columns | {"stated": 100 * pooled["fleet risk"]}
    for title, (name, edges) in STRATA.items():
        stratum = np.searchsorted(edges, columns[name])
        names = [f"to {edge}" for edge in edges] + [f"over {edges[-1]}"]
        rows += [
            (f"{title}: {text}", *pooled.honesty("fleet", stratum == number))
            for number, text in enumerate(names)
        ]
    table("Honesty of leave", ("", *HONESTY), rows)


def levels(pooled):
    leave, share = pooled["fleet leave"], pooled.bootstrap.proportion
    table(
        "Levels of certainty",
        ("", "Of leave time, %", "Of wrong minutes, %", "Wrong, %"),
        [
            (
                level.name.capitalize(),
                percent(share(pooled["level"] == level, leave)),
                percent(share(pooled["level"] == level, leave & pooled.passed)),
                percent(pooled.wrong("fleet", pooled["level"] == level), 2),
            )
            for level in (agent.Level.HIGH, agent.Level.MODERATE, agent.Level.LOW)
        ],
    )


def calibration_error(part, circle):
    stated = part[f"{circle} risk"]
    known = ~np.isnan(stated)
    gap = np.where(known, (part["max_drift"] >= circle) - stated, 0)
    bins = np.minimum(np.nan_to_num(stated) * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    gaps = part.bootstrap.counts(bins, CALIBRATION_BINS, gap)
    rows = part.bootstrap.counts(bins, CALIBRATION_BINS, known)
    return np.abs(gaps).sum(axis=1) / rows.sum(axis=1)


def circles(pairs, model):
    advisors = {circle: agent.Advisor(model, watch_circle=circle) for circle in CIRCLES}

    def forecasts(_, minutes):
        return {f"{r} risk": each.advise_minutes(minutes)["risk"] for r, each in advisors.items()}

    pooled = scored(pairs, forecasts)
    parts = [pooled.where(pooled["pair"] == number) for number in range(len(pairs))]
    errors = {f"{circle} m": calibration_error(pooled, circle) for circle in CIRCLES}
    own = {f"{r} m": np.mean([calibration_error(part, r)[0] for part in parts]) for r in CIRCLES}
    errors["Mean"], own["Mean"] = np.mean([*errors.values()], axis=0), np.mean([*own.values()])
    table(
        "Calibration error of the risk at each watch circle, in points",
        ("", "Pooled", "Mean of the pairs' own"),
        [
            (title, percent(pooled.bootstrap.summarise(error), 2), f"{100 * own[title]:.2f}")
            for title, error in errors.items()
        ],
    )


def in_hindsight(advice, minutes):
    """Return `advice` with the odds of passing the circle recalibrated on these very minutes.

    No record that only corrects the stated risk can be expected to do better.
    """
    risk = np.clip(advice["risk"], 1e-4, 1 - 1e-4, dtype=float)
    odds, rows = np.log(risk / (1 - risk)), minutes["usable"] & ~np.isnan(risk)
    passed = minutes["max_drift"][rows] >= INNER_RING
    slope, intercept = fit_logistic(odds[rows], passed, np.ones(rows.sum()), (1, 0))
    better = sigmoid(slope * odds + intercept)
    far = advice[PROBABILITIES[2]] / risk
    return advice | with_risk(better, far)


def own_record(pairs, model):
    def forecasts(model_of, pair, minutes):
        frozen = agent.Advisor(model_of(pair), own_record=False).advise_minutes(minutes)
        learning = agent.Advisor(model_of(pair))
        return (
            forecast("none", frozen)
            | forecast("a week", with_a_weeks_record(learning, minutes))
            | forecast("30 days", learning.advise_minutes(minutes))
            | forecast("hindsight", in_hindsight(frozen, minutes))
        )

    rows = []
    for title, model_of, minutes_of in (
        ("Like it, bundled model", lambda _: model, Pair.tested),
        ("Sluggish, bundled model", lambda _: model, Pair.tested_sluggish),
        ("Sluggish, local model", Pair.local_model, Pair.tested_sluggish),
    ):
        pooled = scored(pairs, partial(forecasts, model_of), minutes_of, TEST[0] + WEEK)
        for name in "none", "a week", "30 days", "hindsight":
            change = percent(pooled.brier_against(name, "none"), sign="+")
            leave = [""] * len(HONESTY) if name == "hindsight" else pooled.honesty(name)
            rows.append((title, name, change, *leave))
    header = "", "Her record", "Brier above that with none, %", *HONESTY
    table("A ship like her description, and one unlike it", header, rows)


def unusual_weather(pairs, model):
    advisor, rows = agent.Advisor(model), []
    for seed, (title, means) in enumerate(UNUSUAL.items()):
        advice = []
        for vessel in {pair.vessel.name: pair.vessel for pair in pairs}.values():
            setup = prepare(weather=Weather.steady(**means, days=2), vessel=vessel, seed=seed)
            run = FleetRun(setup, setup.start + 36 * HOUR, vessel)
            minutes = simulated_minutes(run)
            harmless = {"harmless": minutes["max_drift"] < INNER_RING}
            advice.append(advisor.advise_minutes(minutes) | harmless)
        columns = joined(advice)
        shares = [columns[name][columns["harmless"]] for name in ("unfamiliar", "may_leave")]
        rows.append(
            (title, *(f"{100 * each.mean():.1f}" for each in (columns["harmless"], *shares)))
        )
    table("Unusual weather, in per cent", ("", "Harmless", "Of that, unfamiliar", "Freed"), rows)


PARTS = {each.__name__: each for each in (against_local, circles, own_record, unusual_weather)}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cormorant", nargs="+", required=True, help="Cormorant's weather")
    parser.add_argument("--buoy", nargs="+", required=True, help="buoy 44014 in 2016 and 2017")
    parser.add_argument("--model", help="a model in place of the bundled one")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    sites = {
        "Cormorant": Weather(weather_data.read(options.cormorant)),
        "44014": Weather(weather_data.read(options.buoy, anemometer_height=BUOY_ANEMOMETER)),
    }
    pairs = [
        Pair(vessel, site, weather, options.folder, options.workers)
        for site, weather in sites.items()
        for vessel in unseen_vessels()
    ]
    model = agent.Advisor.load(options.model).model
    for name in options.only:
        PARTS[name](pairs, model)


if __name__ == "__main__":
    main()

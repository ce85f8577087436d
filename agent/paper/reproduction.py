"""Run the paper's experiments, and judge which of its claims the results support."""

import itertools
import tempfile
from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from dpsim import simulate
from weather_data import InputError, Weather
from weather_data.clock import DAY
from weather_data.outputs import Format

from ..advice.advisor import Advisor
from ..dataset.build import build_dataset
from ..dataset.dataset import Dataset, load_dataset
from ..dataset.datasheet import FEW_EPISODES
from . import positioning, synthetic
from .accuracy import Result

FORMAT = Format("reproduction", 1)
DAYS = 120  # simulated when there is no dataset: the end of the bundled weather

_SIMULATING = 0.3  # share of the progress bar that the simulation takes

STEADY_FROM = 20  # cases in the memory, from which the paper finds Acc steady
STEADY_WITHIN = 0.02  # the largest range of Acc that counts as steady

_READINGS = {
    "on_memory": "ICM's Acc is above the baseline's, summed over its own memory as in the paper",
    "held_out": "ICM's Acc is above the baseline's on held-out cases",
    "over_always": 'ICM\'s held-out Acc is above that of "always certain" (not in the paper)',
}


class Reproduction(NamedTuple):
    """The report, as plain lists and dictionaries, and each synthetic set's certainty maps."""

    report: Result
    maps: list[synthetic.Maps]


def reproduce(
    dataset: Dataset | str | Path | None = None,
    model: str | Path | None = None,
    *,
    draws: int = 20,
    seed: int = 0,
    days: float = DAYS,
    progress: Callable[[float, float], None] | None = None,
) -> Reproduction:
    """Run the paper's four synthetic experiments and its DP experiment.

    Args:
        dataset: The dataset for the DP experiment, or its folder. If None, one is simulated.
        model: The folder of a trained model; the bundled model if None.
        draws: How many random memories each figure is averaged over; at least 2.
        seed: The seed of the synthetic data, the memories and the simulation.
        days: Without a dataset, how many days to simulate from the end of the bundled weather. 0
            leaves the DP experiment out.
        progress: Called with the work done so far and the total.

    Returns:
        The report with a verdict on each claim, and the maps of certainty.
    """
    if draws < 2:
        raise InputError(f"A standard error needs at least 2 draws, not {draws}.")
    report = progress or (lambda done, total: None)
    with_dp, simulating = dataset is not None or days > 0, dataset is None and days > 0
    steps = draws * (len(synthetic.SETS) + with_dp * len(positioning.SIZES))
    first, count = _SIMULATING * simulating, itertools.count(1)

    def step() -> None:
        report(first + (1 - first) * next(count) / steps, 1)

    dp = None
    if with_dp:
        advisor = Advisor.load(model)
        with tempfile.TemporaryDirectory(prefix="dpwatch-") as folder:
            if dataset is None:
                dataset = _simulated(Path(folder), advisor, days, seed, report)
            dp = positioning.run(load_dataset(dataset), advisor, draws, seed, step)
    results, maps = zip(*(synthetic.run(s, draws, seed, step) for s in synthetic.SETS), strict=True)
    figures = {"claims": claims(list(results), dp), "synthetic": list(results), "dp": dp}
    return Reproduction(FORMAT.stamp() | {"draws": draws, "seed": seed} | figures, list(maps))


def _simulated(
    folder: Path, advisor: Advisor, days: float, seed: int, report: Callable[[float, float], None]
) -> Dataset:
    weather = Weather.bundled()
    log = simulate(
        folder / "log",
        weather=weather,
        vessel=next(iter(advisor.model.header.vessels), None),
        start=max(weather.start, int(weather.stop - days * DAY) // DAY * DAY),
        seed=seed,
        progress=lambda done, total: report(_SIMULATING * done / total, 1),
    )
    return build_dataset(log, folder / "dataset")


class ClaimVerdict(StrEnum):
    """How far the measurements bear a claim out."""

    HOLDS = "holds"
    IN_PART = "holds in part"
    FAILS = "does not hold"
    UNKNOWN = "too few cases"


def claims(synthetic: list[Result], positioning: Result | None) -> list[Result]:
    """Judge the paper's claims. Each result has `experiment`, `claim`, `verdict` and `evidence`."""
    found = _leads("Synthetic", synthetic, "sets")
    if positioning is None:
        return found
    on_dp = _leads("DP", positioning["curve"], "memory sizes")
    for reading, where in ("on_memory", "on its own memory"), ("held_out", "on held-out cases"):
        larger = [point for point in positioning["curve"] if point["size"] >= STEADY_FROM]
        acc = [point[reading]["published"]["mean"] for point in larger]
        claim = f"ICM's Acc is steady from {STEADY_FROM} cases, {where}"
        verdict = ClaimVerdict.HOLDS if max(acc) - min(acc) <= STEADY_WITHIN else ClaimVerdict.FAILS
        evidence = f"from {min(acc):.3f} to {max(acc):.3f}; steady is within {STEADY_WITHIN}"
        on_dp.append(_claim("DP", claim, verdict, evidence))
    if (episodes := positioning["episodes"]) < FEW_EPISODES:
        few = f"Only {episodes} test episodes passed 5 m, and a verdict needs {FEW_EPISODES}: "
        for each in on_dp:
            each.update(verdict=ClaimVerdict.UNKNOWN, evidence=few + each["evidence"])
    return found + on_dp


def _leads(experiment: str, results: list[Result], noun: str) -> list[Result]:
    found = []
    for reading, claim in _READINGS.items():
        sides = Counter(result["leads"][reading]["side"] for result in results)
        verdict = ClaimVerdict.IN_PART if sides["above"] else ClaimVerdict.FAILS
        if sides["above"] == len(results):
            verdict = ClaimVerdict.HOLDS
        evidence = (
            f"above on {sides['above']}, level on {sides['level']} and below on {sides['below']} "
            f"of {len(results)} {noun}"
        )
        found.append(_claim(experiment, claim, verdict, evidence))
    return found


def _claim(experiment: str, claim: str, verdict: str, evidence: str) -> Result:
    return {"experiment": experiment, "claim": claim, "verdict": verdict, "evidence": evidence}

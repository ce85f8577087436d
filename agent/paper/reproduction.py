"""Run all of the paper's experiments."""

import itertools
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from dpsim import Vessel, simulate
from weather_data import InputError, Weather
from weather_data.clock import DAY
from weather_data.outputs import Format

from ..advice.advisor import Advisor
from ..dataset.build import build_dataset
from ..dataset.dataset import Dataset, load_dataset
from . import positioning, synthetic
from .accuracy import Result
from .claims import claims

FORMAT = Format("reproduction", 1)
DAYS = 120  # simulated when there is no dataset: the end of the bundled weather

_SIMULATING = 0.3  # of the time


class Reproduction(NamedTuple):
    report: Result  # as JSON can hold it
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
    """The four synthetic sets, and the DP curve of `model` (the bundled one) on `dataset`.

    Without a dataset, the last `days` of the bundled weather are simulated; 0 leaves DP out.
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
        vessel=Vessel.model_validate(advisor.model.header.vessels[0]),
        start=max(weather.start, int(weather.stop - days * DAY) // DAY * DAY),
        seed=seed,
        progress=lambda done, total: report(_SIMULATING * done / total, 1),
    )
    return build_dataset(log, folder / "dataset")

"""The oracle: class frequencies over re-runs with gusts, waves and future faults redrawn.

It knows the mean weather, the heading and present faults. Two things make it affordable. The
rows of a few hours share their re-runs, and a re-run counts for a row only while it is on
station with the faults that the log had then. Calm hours get few re-runs.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dpsim import SimulatedLog
from dpsim.batch.writing import fingerprint
from dpsim.engine.run import settled
from dpsim.log.channels import FAULT_BITS
from dpsim.log.source import Samples
from dpsim.parallel import task_runner
from dpsim.scenario.setup import Setup
from weather_data import InputError
from weather_data.cache import Cache
from weather_data.clock import HOUR, MINUTE

from ..benchmark.references import benchmark_names, oracle_file
from ..dataset.labels import outcomes
from ..drift import CLASSES, HORIZON, INNER_RING
from .trial import Trial

RERUNS = 64
MAX_RERUNS = 10_000

_FAULTS = ("faults", "more_faults")
_STRETCH = 4 * HOUR
# After this many re-runs, stop early if every drift stayed under this share of the watch circle.
_CALM = {2: 0.5, 4: 0.6, 8: 0.7, 16: 0.8}
_TALLY = np.dtype([("counts", "i4", len(CLASSES)), ("mean", "f4"), ("deviation", "f4")])
_CENTIMETRES = {"mean": "mean_cm", "deviation": "deviation_cm"}  # the columns that ship them


class Stretch(NamedTuple):
    """Rows a minute apart from the tick `start`, with the same kinds of fault present."""

    start: int
    rows: int
    faults: int


class Chances(NamedTuple):
    """What the oracle says of each row."""

    shares: NDArray[np.float64]  # (rows, 3), of the re-runs that ended in each class
    risk: NDArray[np.float64]  # of leaving the circle, finer than the shares can tell it
    sampling_error: NDArray[np.float64]  # the part of the Brier score that is due to few re-runs


def tallies(
    trial: Trial,
    reruns: int = RERUNS,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> NDArray:
    """Simulate each stretch up to `reruns` times again, and return a record for each row.

    A record has the `counts` of the three classes, and the `mean` and `deviation` of the largest
    drift in metres. The re-runs are cached, also when interrupted.
    """
    if trial.dataset.real_ship:
        raise InputError(
            f"{trial.dataset.path} is of a real ship, and the oracle can only run a simulated log "
            "again. Leave out --oracle."
        )
    if not 2 <= reruns <= MAX_RERUNS:
        raise InputError(f"The oracle takes 2 to {MAX_RERUNS:,} re-runs, not {reruns}.")
    tally = np.zeros(len(trial.rows), _TALLY)
    for index, rows in trial.by_log.items():

        def report(done: int, before: int = int(rows[0])) -> None:
            if progress:
                progress(before + done, len(trial.rows))

        log, ticks = trial.dataset.open_log(index), trial.ticks[rows]
        assert isinstance(log, SimulatedLog)
        tally[rows] = _tally(log, ticks, trial.circle, reruns, workers, scheduler, report)
    return tally


def chances(tally: NDArray, circle: float = INNER_RING) -> Chances:
    """Turn the records of `tallies` into probabilities. `circle` (m) is that of their trial."""
    runs = tally["counts"].sum(axis=1)
    shares = tally["counts"] / runs[:, None]
    risk = (1 - shares[:, 0] + _tail(tally["mean"], tally["deviation"], circle)) / 2
    # A share of n draws is off by p (1 - p) / n in the mean square; this estimates that, unbiased.
    error = (shares * (1 - shares)).sum(axis=1) / np.maximum(runs - 1, 1)
    return Chances(shares, risk, error)


def shipped_tallies(trial: Trial) -> NDArray | None:
    """Return the `tallies` that come with a named benchmark, or None if `trial` has none.

    They are for the test rows at 5 m. Another processor may keep a few minutes that were off
    station in the frozen build. Each of those takes the record of the nearest minute of its log.
    """
    name = trial.dataset.benchmark
    if name not in benchmark_names() or (trial.split, trial.circle) != ("test", INNER_RING):
        return None
    shipped = pd.read_parquet(oracle_file(name))
    tally = np.zeros(len(trial.rows), _TALLY)
    for log, rows in trial.by_log.items():
        own = shipped[shipped["log"] == log].set_index("tick")
        own = own.reindex(trial.ticks[rows], method="nearest")
        tally["counts"][rows] = own[list(CLASSES)]
        for field, column in _CENTIMETRES.items():
            tally[field][rows] = own[column] / 100
    return tally


def ship_tallies(name: str, trial: Trial, tally: NDArray) -> None:
    """Store the `tallies` of the test rows of the benchmark `name`, for `shipped_tallies`."""
    table = trial.rows[["log", "tick"]].copy()
    table[list(CLASSES)] = tally["counts"]
    for field, column in _CENTIMETRES.items():
        table[column] = np.round(100 * tally[field]).astype(np.int32)
    table.to_parquet(
        oracle_file(name),
        index=False,
        compression="brotli",
        compression_level=11,
        use_dictionary=False,
        column_encoding="DELTA_BINARY_PACKED",  # Neighbouring minutes differ little.
    )


def _tail(
    mean: NDArray[np.floating], deviation: NDArray[np.floating], circle: float
) -> NDArray[np.float64]:
    """Return the risk by a Gumbel fit, which ranks risks that are too small to count."""
    scale = np.maximum(deviation, 0.01, dtype=np.float64) * np.sqrt(6) / np.pi
    reduced = np.maximum((circle - mean) / scale + np.euler_gamma, -10)
    return -np.expm1(-np.exp(-reduced))


def _tally(
    log: SimulatedLog,
    ticks: NDArray[np.int64],
    circle: float,
    reruns: int,
    workers: int | None,
    scheduler: str | None,
    report: Callable[[int], None],
) -> NDArray:
    _check_repeats(log)
    stretches = _stretches(log, ticks)
    tally = np.zeros(len(ticks), _TALLY)
    cache = Cache("oracle", (log.identity, log.fingerprint, circle, reruns, stretches), tally=tally)

    def place(stretch: Stretch) -> NDArray:
        return tally[np.searchsorted(ticks, stretch.start) :][: stretch.rows]

    wanted = [stretch for stretch in stretches if not place(stretch)["counts"].any()]
    done = len(ticks) - sum(stretch.rows for stretch in wanted)

    def keep(index: int, result: NDArray) -> None:
        nonlocal done
        place(wanted[index])[:] = result
        cache.checkpoint()
        done += len(result)
        report(done)

    report(done)
    if wanted:
        try:
            with task_runner(workers, scheduler, partial(fingerprint, log.setup)) as run_tasks:
                run_tasks(partial(rerun, reruns, circle=circle), log.setup, wanted, keep)
        finally:
            cache.save()
    return tally


def _check_repeats(log: SimulatedLog) -> None:
    """Refuse a log whose first hour this simulator does not give, to within rounding."""
    start, stop = log.spans[0]
    logged = log.read(start, min(start + HOUR, stop), ["drift"])["drift"]
    again = settled(log.setup, start)[0].advance(len(logged))["drift"]
    if np.median(np.abs(again - logged)) > log.channels["drift"]["resolution"]:
        raise InputError(
            f"{log.path} was made by another version of the simulator, so the oracle cannot "
            "re-run it. Simulate it and build the dataset again."
        )


def _fault_bits(samples: Samples) -> NDArray[np.int64]:
    """Return one number at each sample, with a bit for each kind of event that is under way."""
    first, further = (samples[name].astype(np.int64) for name in _FAULTS)
    return first | further << FAULT_BITS


def _stretches(log: SimulatedLog, ticks: NDArray[np.int64]) -> list[Stretch]:
    """Cut the rows wherever a minute is missing, a fault starts or ends, or a few hours are up."""
    found = []
    cuts = (np.diff(ticks) != MINUTE) | (np.diff(ticks // _STRETCH) != 0)
    for piece in np.split(ticks, np.flatnonzero(cuts) + 1):
        faults = _fault_bits(log.read(int(piece[0]), int(piece[-1]) + 1, _FAULTS))[::MINUTE]
        for same in np.split(np.arange(len(piece)), np.flatnonzero(np.diff(faults)) + 1):
            found.append(Stretch(int(piece[same[0]]), len(same), int(faults[same[0]])))
    return found


def rerun(reruns: int, setup: Setup, stretch: Stretch, circle: float = INNER_RING) -> NDArray:
    """For each row: its labels counted over the re-runs, and the spread of their largest drift."""
    run, _ = settled(setup, stretch.start - MINUTE + 1)
    shared = run.advance(MINUTE)  # up to and including the first row's own sample
    labels: list[NDArray[np.int8]] = []
    drifts, counted = [], []
    worst = 0.0
    while len(labels) < reruns and worst >= circle * _CALM.get(len(labels), 0):
        # Each stretch draws its own seeds, so that the errors of neighbours are independent.
        seed = np.random.SeedSequence([setup.seed, stretch.start % 2**63, len(labels)])
        again = run.redrawn(int(seed.generate_state(1)[0]))
        ahead = again.advance((stretch.rows - 1 + HORIZON) * MINUTE)
        samples = {n: np.concatenate([shared[n], ahead[n]]) for n in ("drift", "status", *_FAULTS)}
        truth = outcomes(samples, stretch.rows, circle)
        faults = _fault_bits(samples)[MINUTE - 1 :: MINUTE][: stretch.rows]
        labels.append(truth.label)
        drifts.append(truth.max_drift)
        counted.append(~truth.off_station & (faults == stretch.faults))
        worst = max(worst, circle if truth.label.any() else float(truth.max_drift.max()))

    valid = np.array(counted)
    valid |= valid.sum(axis=0) < 2  # where too few re-runs match the log, use them all
    tally = np.zeros(stretch.rows, _TALLY)
    tally["counts"] = (np.eye(len(CLASSES), dtype=int)[labels] * valid[..., None]).sum(axis=0)
    tally["mean"] = np.mean(drifts, axis=0, where=valid)
    tally["deviation"] = np.std(drifts, axis=0, where=valid, ddof=1)
    return tally

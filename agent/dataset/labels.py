"""What the vessel really did around each minute: the label, the drift and its episodes."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dpsim import Source
from dpsim.log.channels import Status, has_bits
from dpsim.log.source import Samples, drift_channel, read_or_missing, span_at
from weather_data.clock import HOUR, MINUTE, SECOND

from ..bridge.dropouts import hold
from ..drift import CLASSES, HORIZON, INNER_RING, OUTER_RING, UNKNOWN, drift_class

_ABANDONED = np.int8(len(CLASSES) - 1)
# A real ship counts as measured throughout while her fixes are at most 6 s apart, which is the
# slowest receiver that the import takes. The vote then needs up to 2 s to take the fixes back.
LONGEST_WAIT = (6 + 2) * SECOND


class Outcomes(NamedTuple):
    """One entry for each minute t. A class is an index into `CLASSES`, or `UNKNOWN`."""

    label: NDArray[np.int8]  # class of the largest drift in (t, t + 15 min]
    max_drift: NDArray[np.float32]  # m, that drift; NaN if any sample of that time is missing
    paper_label: NDArray[np.int8]  # class at exactly t + 15 min
    drift: NDArray[np.float32]  # m, at t
    minute_class: NDArray[np.int8]  # class of the largest drift in (t - 1 min, t]
    off_station: NDArray[np.bool_]  # at t


def read_outcomes(source: Source, first: int, count: int, circle: float = INNER_RING) -> Outcomes:
    """Return the outcomes at `count` ticks a minute apart, from the tick `first` on.

    They rest on the true drift, or on the measured one if `source` has no truth. No horizon
    reaches past the end of the unbroken stretch that holds `first`. The classes are those of
    the watch `circle` (m).

    A horizon with a gap in the drift has no label. On a real ship it has one if she departs in it
    or is seen beyond 10 m, since her log often ends soon after that.
    """
    samples = _samples(source, first, count)
    found = outcomes(samples, count, circle)
    if source.simulated:
        return found
    drift = samples["drift"]
    least = outcomes(samples | {"drift": np.where(np.isnan(drift), 0, drift)}, count, circle)
    worst = (least.label == _ABANDONED) | (least.max_drift > OUTER_RING)
    return found._replace(
        label=np.where(worst, least.label, found.label),
        max_drift=np.where(worst, least.max_drift, found.max_drift),
        paper_label=np.where(worst & np.isnan(found.max_drift), least.label, found.paper_label),
        minute_class=np.where(least.minute_class > 0, least.minute_class, found.minute_class),
    )


def left_circle(source: Source, tick: int, circle: float) -> bool | None:
    """Whether she left the `circle` (m) in the 15 minutes after `tick`; None if a gap hides it."""
    drift, status = (each[MINUTE:] for each in _samples(source, tick, 1).values())
    if (drift >= circle).any() or has_bits(status, Status.OFF_STATION).any():
        return True
    return None if np.isnan(drift).any() else False


def _samples(source: Source, first: int, count: int) -> Samples:
    """Read the `drift` and `status` that `outcomes` takes. They are NaN after the next break."""
    start, stop = first - MINUTE + 1, first + (count - 1 + HORIZON) * MINUTE + 1
    names = {"drift": drift_channel(source), "status": "status"}
    lead = 0 if source.simulated else LONGEST_WAIT
    read = read_or_missing(source, start - lead, stop, list(names.values()))
    samples = {key: read[name] for key, name in names.items()}
    if lead:
        samples["drift"] = hold(samples["drift"], np.isnan(samples["drift"]), LONGEST_WAIT)
    _, end = span_at(source, first) or (start, start)
    unbroken = np.arange(start, stop) < end
    return {key: np.where(unbroken, each[lead:], np.nan) for key, each in samples.items()}


def outcomes(
    samples: Mapping[str, NDArray[np.float32]], count: int, circle: float = INNER_RING
) -> Outcomes:
    """Return the outcomes of `count` minutes from samples of `drift` and `status`.

    The samples cover whole minutes. They begin 59.5 s before the first minute, and should reach
    15 minutes past the last.
    """
    drift = samples["drift"].reshape(-1, MINUTE)
    off = has_bits(samples["status"], Status.OFF_STATION).reshape(-1, MINUTE)
    peak = drift.max(axis=1)
    # An abandoned job is the worst class, whatever the distance at which it was given up.
    peak_class = np.where(off.any(axis=1), _ABANDONED, drift_class(peak, circle))
    end_class = np.where(off[:, -1], _ABANDONED, drift_class(drift[:, -1], circle))

    def ahead(values: NDArray, unknown: float) -> NDArray:
        padded = np.pad(values, (0, HORIZON), constant_values=unknown)
        return sliding_window_view(padded[1:], HORIZON)[:count]

    max_drift = ahead(peak, np.nan).max(axis=1)
    unknown = np.isnan(max_drift)
    return Outcomes(
        label=np.where(unknown, np.int8(UNKNOWN), ahead(peak_class, 0).max(axis=1)),
        max_drift=max_drift,
        paper_label=np.where(unknown, np.int8(UNKNOWN), ahead(end_class, 0)[:, -1]),
        drift=drift[:count, -1].copy(),
        minute_class=peak_class[:count],
        off_station=off[:count, -1].copy(),
    )


def episodes(ticks: NDArray[np.int64], minute_class: NDArray[np.int8]) -> list[NDArray[np.intp]]:
    """Return, for each episode of one log, the positions of its minutes at 5 m or more.

    An hour under 5 m separates two episodes.
    """
    out = np.flatnonzero(minute_class > 0)
    if not len(out):
        return []
    return np.split(out, np.flatnonzero(np.diff(ticks[out]) > HOUR) + 1)

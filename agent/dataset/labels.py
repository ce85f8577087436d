"""What the vessel really did around each minute: the labels and the drift in metres."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dpsim.log.channels import Status
from weather_data.clock import HOUR, MINUTE

from ..drift import CLASSES, HORIZON, drift_class

CHANNELS = ("drift", "status")
_ABANDONED = np.int8(len(CLASSES) - 1)


class Outcomes(NamedTuple):
    """One entry for each minute t. Classes are indices into `CLASSES`."""

    label: NDArray[np.int8]  # class of the largest drift in (t, t + 15 min]
    max_drift: NDArray[np.float32]  # m, that drift; NaN where the samples end too soon
    paper_label: NDArray[np.int8]  # class at exactly t + 15 min
    drift: NDArray[np.float32]  # m, at t
    minute_class: NDArray[np.int8]  # class of the largest drift in (t - 1 min, t]
    off_station: NDArray[np.bool_]  # at t


def outcomes(samples: Mapping[str, NDArray[np.float32]], count: int) -> Outcomes:
    """Outcomes of `count` minutes, from samples of `CHANNELS` that begin 59.5 s before the first.

    The samples are whole minutes, and should reach 15 minutes past the last.
    """
    drift = samples["drift"].reshape(-1, MINUTE)
    off = (samples["status"].astype(np.int32) & int(Status.OFF_STATION)).reshape(-1, MINUTE) != 0
    peak = drift.max(axis=1)
    # An abandoned job is the worst class, whatever the distance at which it was given up.
    peak_class = np.where(off.any(axis=1), _ABANDONED, drift_class(peak))
    end_class = np.where(off[:, -1], _ABANDONED, drift_class(drift[:, -1]))

    def ahead(values: NDArray, unknown: float) -> NDArray:
        padded = np.pad(values, (0, HORIZON), constant_values=unknown)
        return sliding_window_view(padded[1:], HORIZON)[:count]

    return Outcomes(
        label=ahead(peak_class, 0).max(axis=1),
        max_drift=ahead(peak, np.nan).max(axis=1),
        paper_label=ahead(end_class, 0)[:, -1].copy(),
        drift=drift[:count, -1].copy(),
        minute_class=peak_class[:count],
        off_station=off[:count, -1].copy(),
    )


def episodes(ticks: NDArray[np.int64], minute_class: NDArray[np.int8]) -> list[NDArray[np.intp]]:
    """For each episode of one log, the positions of its minutes that reached 5 m or more."""
    out = np.flatnonzero(minute_class > 0)
    if not len(out):
        return []
    return np.split(out, np.flatnonzero(np.diff(ticks[out]) > HOUR) + 1)

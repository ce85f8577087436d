"""What the vessel really did: after one moment, and in the excursions of a whole log."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpsim.log.channels import Status
from weather_data.clock import MINUTE

from ..dataset.labels import episodes
from ..drift import CLASSES, HORIZON, drift_class

if TYPE_CHECKING:
    from dpsim import Log, Source

AHEAD = HORIZON * MINUTE


class Outcome(NamedTuple):
    drift: float  # m, the largest in the next 15 minutes
    label: int  # index into CLASSES


def outcome(source: "Source", tick: int) -> Outcome | None:
    """What followed `tick`; None if the samples end or break before the horizon does."""
    if not any(start <= tick and tick + AHEAD < stop for start, stop in source.spans):
        return None
    samples = source.read(tick + 1, tick + 1 + AHEAD, ["drift", "status"])
    drift = samples["drift"].max()
    abandoned = (samples["status"].astype(np.int32) & int(Status.OFF_STATION)).any()
    return Outcome(float(drift), len(CLASSES) - 1 if abandoned else int(drift_class(drift)))


def excursions(log: "Log") -> NDArray[np.int64]:
    """The start of the minute in which each episode of 5 m or more begins."""
    minutes = -((log.start - log.stop) // MINUTE)
    ticks, _, peaks = log.envelope("drift", log.start, log.start + minutes * MINUTE, minutes)
    return ticks[[episode[0] for episode in episodes(ticks, drift_class(peaks))]]

"""Export a stretch of a log with the advice, its risk and its certainty beside every sample."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dpsim.exporting import AddedColumn, AddedColumns, export
from dpsim.log.source import Samples
from dpsim.parallel import Progress
from weather_data import InputError
from weather_data.clock import MINUTE, Time
from weather_data.spans import Span

from ..advice.advisor import Advisor, Columns
from ..advice.rule import interrupted
from ..advice.verdict import HYPOTHETICAL, Level, Verdict
from ..advice.wording import OWN_MODEL
from ..bridge import guards
from ..bridge.findings import Guard
from ..bridge.limits import OperatingLimits
from ..bridge.signals import Bridge
from ..drift import HORIZON
from ..predictor import cases
from .timeline import PIECE, believed_risk

if TYPE_CHECKING:
    from dpsim import Log


def export_advice(
    log: Log,
    path: str | Path,
    start: Time | None = None,
    end: Time | None = None,
    names: Iterable[str] | None = None,
    progress: Progress | None = None,
    *,
    advisor: Advisor | None = None,
    limits: OperatingLimits | None = None,
) -> int:
    """Do what `dpsim.export` does, and add the columns `advice`, `risk` and `certainty`.

    `advice` is the verdict at that half second. `risk` (0 to 1) and `certainty` (low, moderate or
    high) are those of the latest whole minute, and are missing once a guard has outdated them.
    A real ship's log also gets `hypothetical`, as hers is only what the advice would have been.

    Args:
        advisor: By default that of the bundled model.
        limits: The operating limits, by default the advisor's.
    """
    advisor = advisor or Advisor.load()
    if reason := advisor.model.unfamiliar_vessel(log.vessel):
        raise InputError(f"{log.path} can get no advice. {reason} {OWN_MODEL}")
    samples = _AdviceSamples(log, advisor, limits or advisor.limits, log.stretch(start, end)[1])
    circle = f"{advisor.watch_circle:g} m"
    columns = {
        "advice": AddedColumn(
            f"the advice of the model {advisor.digest} on a watch circle of {circle}",
            tuple(verdict.text for verdict in Verdict),
        ),
        "risk": AddedColumn(f"the chance of passing {circle} within {HORIZON} minutes"),
        "certainty": AddedColumn(
            "how certain it is that the advice is the right one",
            tuple(level.name.lower() for level in Level if level is not Level.NONE),
        ),
    }
    if not log.simulated:
        columns["hypothetical"] = AddedColumn(HYPOTHETICAL, ("no", "yes"))
    return export(log, path, start, end, names, progress, AddedColumns(columns, samples.read))


class _AdviceSamples:
    """The advice at 2 Hz. It is read in order of time, and holds a week's minutes at a time."""

    def __init__(self, log: Log, advisor: Advisor, limits: OperatingLimits, stop: int) -> None:
        self._log, self._advisor, self._limits, self._stop = log, advisor, limits, stop
        self._held: Span = (0, 0)
        self._minutes: Columns = {}

    def read(self, start: int, stop: int) -> Samples:
        """Return the added columns for the ticks [start, stop), which lie in one span."""
        first, count = start - start % MINUTE, (stop - 1) // MINUTE - start // MINUTE + 1
        advice = self._timeline(first, stop)
        rows = (advice["tick"] - first) // MINUTE
        verdict = np.full((count, MINUTE), Verdict.NO_ADVICE, np.float32)
        risk, certainty = np.full((2, count, MINUTE), np.nan, np.float32)
        if len(rows):
            standing = advice["guards"][:, None]
            tripped = self._tripped_since_minute(first, count)[rows] | standing
            outdated = tripped != standing
            given = advice["verdict"][:, None]
            verdict[rows] = np.where(outdated, interrupted(given, tripped), given)
            risk[rows] = np.where(outdated, np.nan, believed_risk(advice)[:, None])
            level = advice["level"][:, None]
            certainty[rows] = np.where(outdated | (level == Level.NONE), np.nan, level - Level.LOW)
        wanted = slice(start - first, stop - first)
        columns = {"advice": verdict, "risk": risk, "certainty": certainty}
        if not self._log.simulated:
            columns["hypothetical"] = np.ones_like(risk)
        return {name: values.ravel()[wanted] for name, values in columns.items()}

    def _timeline(self, start: int, stop: int) -> Columns:
        if not self._held[0] <= start < stop <= self._held[1]:
            self._held = start, max(stop, min(start + PIECE * MINUTE, self._stop))
            self._minutes = self._advisor.timeline(self._log, *self._held, limits=self._limits)
        rows = slice(*np.searchsorted(self._minutes["tick"], [start, stop]))
        return cases.rows_of(self._minutes, rows)

    def _tripped_since_minute(self, first: int, count: int) -> NDArray[np.uint32]:
        """Return the guards that have tripped since the whole minute, by minute and sample."""
        advisor = self._advisor
        bridge = Bridge.read(self._log, first - guards.LOOK_BACK, first + count * MINUTE, held=True)
        bits = guards.trips(bridge, advisor.watch_circle, self._limits)[guards.LOOK_BACK :]
        bits &= ~np.uint32(Guard.UNCONFIRMED * advisor.trust_position)
        return np.bitwise_or.accumulate(bits.reshape(count, MINUTE), axis=1)

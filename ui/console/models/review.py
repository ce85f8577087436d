"""The review of a log: its list of incidents, and the plots that explain the chosen one."""

import math
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING

from agent.drift import HORIZON
from agent.replay import evidence
from agent.replay.incidents import WITHDRAWALS, Incident, IncidentKind, IncidentList, Period
from agent.replay.traces import Traces
from agent.watchkeeping.disclosure import Disclosure
from weather_data import InputError
from weather_data.clock import MINUTE

from . import plots
from .plots import Plotted
from .replay import Replay
from .session import explain

if TYPE_CHECKING:
    from .console import Console

Row = Incident | Period

# The lists by their titles. Those of a kind hold only the incidents of that kind.
KINDS = {
    "Excursions": IncidentKind.EXCURSION,
    "Wrong advice": IncidentKind.WRONG_ADVICE,
    "Recalls": IncidentKind.RECALL,
    "Sensor faults": IncidentKind.SENSOR_FAULT,
}
ALL, DAYS, WEEKS = "All", "Days", "Weeks"
LISTS = ALL, *KINDS, DAYS, WEEKS

_BY_DRIFT = "drift", True
_LOWEST_FIRST = "tick", "kind", "cause", "warning", "freed"  # The others begin with the highest.
_RELIST_AFTER = 0.05  # The list is renewed each time that this share of the log has been searched.
_PATIENCE_SECONDS = 0.02  # The screen waits this long for the plots' data.
_AROUND_TICKS = 15 * MINUTE  # The plots show this much before an incident, and after it.


def is_nan(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)


class ReviewPage:
    """The state of the review for one replay. Nothing is read for it until it is `open`.

    Attributes:
        listing: Which of `LISTS` is on show.
        chosen: The row that the user went to last.
        revision, plot_revision: They count the changes to the list, and to `plotted`.
    """

    def __init__(self, console: Console, replay: Replay) -> None:
        self._console, self.replay = console, replay
        self.open = False
        self.listing = ALL
        self.order = _BY_DRIFT  # the field that the rows are sorted by, and whether downwards
        self.found: IncidentList | None = None
        self.failure = ""  # why there is no list, if making it failed
        self.rows: list[Row] = []
        self.chosen: Row | None = None
        self.plotted = Plotted({}, {})
        self.revision = self.plot_revision = 0
        self._traces = Traces(replay.log)
        self._listed: tuple[object, int] | None = None  # the survey, and how far it had got
        self._read: object = None
        self._followed: object = None

    def show(self, shown: bool) -> None:
        """Open or close the review. Opening it also shows the outcome, except in a study."""
        console, self.open = self._console, shown
        self.replay.look_ahead.wanted = not shown
        console.journal.act("open review" if shown else "close review")
        if shown and not (console.outcome_shown or console.blind):
            console.show_outcome(True)

    def list_only(self, listing: str) -> None:
        """Show another of `LISTS`."""
        self.listing = listing
        if not hasattr(Period if listing in (DAYS, WEEKS) else Incident, self.order[0]):
            self.order = _BY_DRIFT
        self._sort()

    def sort_by(self, field: str) -> None:
        """Sort the rows by `field`, or reverse them if they are already sorted by it."""
        downwards = not self.order[1] if field == self.order[0] else field not in _LOWEST_FIRST
        self.order = field, downwards
        self._sort()

    def go_to(self, row: Row) -> None:
        """Jump to the start of an incident, or to a period's largest drift, and show all of it."""
        start, stop = row.tick, row.stop
        if isinstance(row, Incident):
            last = start + HORIZON * MINUTE if row.kind in WITHDRAWALS else stop
            start, stop = start - _AROUND_TICKS, max(last, row.peak) + _AROUND_TICKS
        self.replay.play(False)
        self.replay.jump(row.tick if isinstance(row, Incident) else row.peak)
        self.replay.view.show(start, stop - start)
        self.chosen, self._followed = row, (self.replay.tick, self.revision + 1)
        self.revision += 1

    @property
    def withheld(self) -> str:
        """Why the list is hidden, or "" if it is not."""
        if self._console.keeper.disclosure is Disclosure.NONE:
            return "There is no list while the advice is switched off"
        return "" if self._console.outcome_shown else "Hidden until the outcome is shown"

    @property
    def available(self) -> list[str]:
        """The channels that may be plotted. A study withholds the risk and the truth."""
        console, log = self._console, self.replay.log
        hidden = {evidence.RISK} if console.keeper.disclosure < Disclosure.CERTAINTY else set()
        if console.past_hidden and not console.truth:
            hidden.update(name for name in log.channels if plots.is_truth(log, name))
        return [name for name in plots.plottable(log) if name not in hidden]

    @property
    def channels(self) -> list[str]:
        """The channels on show: those that suit the chosen incident, or else the user's own."""
        preferences, available = self._console.preferences, set(self.available)
        if preferences.own_channels:
            names = tuple(preferences.channels)
        elif isinstance(self.chosen, Incident) and not self.withheld:
            names = self.chosen.channels
        else:
            names = evidence.overview(self.replay.log)
        return [name for name in names if name in available][: plots.MOST_CHANNELS]

    def plot(self, names: list[str]) -> None:
        """Plot the channels `names`, and remember them as the user's own choice."""
        if len(names) > plots.MOST_CHANNELS:
            raise InputError(f"At most {plots.MOST_CHANNELS} channels fit. Remove one first.")
        # Those on show keep their places, and those chosen for another log stay chosen.
        kept = [name for name in self.channels if name in names]
        absent = set(self._console.preferences.channels).difference(self.available)
        chosen = dict.fromkeys([*kept, *names, *sorted(absent)])
        self._console.prefer(channels=list(chosen), own_channels=True)

    def use_own_channels(self, own: bool) -> None:
        """Go to the channels that the user chose, or back to those that suit the incident."""
        chosen = self._console.preferences.channels or self.channels
        self._console.prefer(channels=chosen, own_channels=own)

    def update(self) -> None:
        """Ask for what has changed in the list and the plots."""
        if self.open:
            self._ask_for_list()
            self._follow_cursor()
            self._ask_for_plots()

    def _ask_for_list(self) -> None:
        def take(found: IncidentList) -> None:
            self.found = found
            self._sort()

        def fail(error: Exception) -> None:
            self.failure = f"The list could not be made. {explain(error)}"
            self.found = None
            self._sort()

        if self.replay.surveyed is None:
            if self._listed:
                self._listed, self.found = None, None
                self._sort()
            return
        survey, review = self.replay.surveyed
        state = survey, -1 if review.progress == 1 else int(review.progress / _RELIST_AFTER)
        if state != self._listed:
            self._listed, self.failure = state, ""
            self.replay.reviewer.submit("list", lambda: survey.incidents(review), take, fail)

    def _sort(self) -> None:
        """Fill `rows`. Those without a figure in the sorted column come last."""
        found, (field, downwards) = self.found or IncidentList([], [], []), self.order
        rows: list[Row] = [*{DAYS: found.days, WEEKS: found.weeks}.get(self.listing, [])]
        if self.listing not in (DAYS, WEEKS):
            kinds = [KINDS[self.listing]] if self.listing in KINDS else list(IncidentKind)
            rows = [each for each in found.incidents if each.kind in kinds]
        key = attrgetter(field)
        known = sorted((row for row in rows if not is_nan(key(row))), key=key, reverse=downwards)
        self.rows = known + [row for row in rows if is_nan(key(row))]
        self.revision += 1

    def _follow_cursor(self) -> None:
        """Choose the incident that begins at a paused cursor, as after "next wrong advice"."""
        replay, state = self.replay, (self.replay.tick, self.revision)
        if state == self._followed or replay.playing or self.found is None:
            return
        if not (self.chosen and self.chosen.tick == replay.tick):
            rows = (*self.rows, *self.found.incidents)
            here = (row for row in rows if row.tick == replay.tick and isinstance(row, Incident))
            if incident := next(here, None):
                self.chosen, self.revision = incident, self.revision + 1
        self._followed = replay.tick, self.revision

    def _ask_for_plots(self) -> None:
        replay, names = self.replay, self.channels
        wanted = replay.review, names, replay.view.bins, replay.tick
        if wanted == self._read:
            return
        self._read, reviewer, free = wanted, replay.reviewer, replay.reviewer.idle
        work = partial(plots.read, self._traces, *wanted)
        reviewer.submit("plots", work, self._take_plots, self._fail)
        if free:  # Drawing on with the old data would starve the reading thread during a drag.
            reviewer.wait(_PATIENCE_SECONDS)
            reviewer.deliver()

    def _take_plots(self, plotted: Plotted) -> None:
        self.plotted = plotted
        self.plot_revision += 1

    def _fail(self, error: Exception) -> None:
        self._take_plots(Plotted({}, {}))
        self.replay.noticed(explain(error))

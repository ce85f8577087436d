"""The debrief of a drill as one HTML page, with a plot of the drift."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import date2num
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from agent.advice.verdict import Verdict
from agent.watchkeeping.debrief import AFTERMATH, Debrief, Drift, Entry, EventDebrief, largest
from agent.watchkeeping.units import drift_text
from weather_data.clock import to_times

from .page import render
from .style import AMBER, DARK, LIGHT, RED, label_dates

_MOST_POINTS = 2000  # of a curve; each is the largest of the samples that it stands for
_LINEAR_UP_TO = 10.0  # m; the scale of drift is logarithmic above this, as on the timeline
_GREY = "#707070"
_VERDICT_COLOURS = {
    Verdict.MAY_LEAVE.text: "#008300",
    Verdict.STAY.text: LIGHT,
    Verdict.RETURN_NOW.text: RED,
    Verdict.NO_ADVICE.text: "#bebebe",
}


class Section(NamedTuple):
    """What was shown and done from the start of one event until the start of the next."""

    number: int
    event: EventDebrief
    entries: list[Entry]
    overlaps: list[int]  # the numbers of the other events that are followed at the same time


def debrief_page(debrief: Debrief) -> str:
    """Return `debrief` as one self-contained HTML page."""
    first = debrief.events[0].start if debrief.events else debrief.stop
    alone = debrief.drift_without_action
    return render(
        "debrief.html",
        debrief=debrief,
        before=[entry for entry in debrief.entries if entry.tick < first],
        sections=list(_sections(debrief)),
        drift=largest(debrief.drift),
        drift_without_action=None if alone is None else largest(alone),
        plot=drift_plot(debrief),
        aftermath=AFTERMATH,
        metres=partial(drift_text, unknown="unknown"),
    )


def _sections(debrief: Debrief) -> Iterator[Section]:
    events = dict(enumerate(debrief.events, start=1))
    for number, event in events.items():
        until = events[number + 1].start if number + 1 in events else debrief.stop
        entries = [entry for entry in debrief.entries if event.start <= entry.tick < until]
        overlaps = [
            n
            for n, other in events.items()
            if n != number
            and other.start < event.followed_until
            and event.start < other.followed_until
        ]
        yield Section(number, event, entries, overlaps)


def drift_plot(debrief: Debrief) -> Figure:
    """Plot the true drift beside that with no action, over the card's verdict and the absences."""
    figure = Figure(figsize=(8.6, 3.8), layout="constrained")
    axes, lanes = figure.subplots(2, sharex=True, height_ratios=[6, 1])
    _draw_drift(axes, debrief)
    _draw_events(axes, debrief)
    _draw_lanes(lanes, debrief)
    lanes.set_xlim(*to_times([debrief.opening, debrief.stop]))
    label_dates(lanes)
    figure.legend(loc="outside lower center", ncols=8, frameon=False, fontsize=8.5, columnspacing=1)
    return figure


def _draw_drift(axes: Axes, debrief: Debrief) -> None:
    def curve(drift: Drift, label: str, colour: str) -> float:
        firsts = np.arange(0, len(drift), -(-len(drift) // _MOST_POINTS))
        times = to_times(debrief.opening + firsts)
        axes.plot(times, np.fmax.reduceat(drift, firsts), color=colour, label=label, linewidth=1.2)
        return largest(drift)

    peaks = [debrief.watch_circle]
    if debrief.orders and debrief.drift_without_action is not None:
        peaks.append(curve(debrief.drift_without_action, "With no action", AMBER))
    peaks.append(curve(debrief.drift, "As it went", DARK))
    axes.axhline(debrief.watch_circle, color=RED, linestyle="--", linewidth=1, label="Watch circle")
    if max(peaks) > 2 * _LINEAR_UP_TO:
        axes.set_yscale("symlog", linthresh=_LINEAR_UP_TO, linscale=1.5)
        axes.set_yticks([0, 5, *(step * 10**power for power in range(1, 6) for step in (1, 3))])
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
    axes.set(ylabel="True drift, m", ylim=(0, 1.2 * max(peaks)))


def _draw_events(axes: Axes, debrief: Debrief) -> None:
    """Mark the start of each event with its number. Close events share a label."""
    near, labels = (debrief.stop - debrief.opening) / 30, dict[int, list[str]]()
    for number, event in enumerate(debrief.events, start=1):
        axes.axvline(_place(event.start), color=_GREY, linestyle=":", linewidth=1)
        last = next(reversed(labels), None)
        place = last if last is not None and event.start - last < near else event.start
        labels.setdefault(place, []).append(str(number))
    for tick, (first, *others) in labels.items():
        text = f"{first}\N{EN DASH}{others[-1]}" if others else first
        above = axes.get_xaxis_transform()
        axes.text(_place(tick), 1.01, text, transform=above, ha="center", va="bottom")


def _place(tick: int) -> float:
    """Return where `tick` lies on an axis of dates."""
    return float(date2num(to_times(tick)))


def _draw_lanes(lanes: Axes, debrief: Debrief) -> None:
    def bars(spans: list[tuple[int, int]], lane: int, colour: str, label: str | None) -> None:
        if spans:
            starts, stops = to_times(spans).T
            lanes.barh(lane, stops - starts, 0.8, starts, color=colour, label=label)

    for verdict, colour in _VERDICT_COLOURS.items():
        shown = [(start, stop) for start, stop, text in debrief.verdicts if text == verdict]
        bars(shown, 1, colour, verdict.capitalize())
    bars(debrief.absences, 0, _GREY, "Away")
    if orders := [order.tick for order in debrief.orders]:
        lanes.plot(to_times(orders), [0] * len(orders), "^", color=DARK, label="Order")
    lanes.set_yticks([0, 1], ["Trainee", "Card"])
    lanes.set(ylim=(-0.6, 1.6), xlabel="UTC")

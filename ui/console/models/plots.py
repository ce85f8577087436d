"""The channels that the review plots: their titles, the axes that they share, and their values."""

import math
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from agent.replay.evidence import RISK
from agent.replay.review import Review
from agent.replay.traces import Traces
from dpsim.log.source import GPS_DRIFT, Envelope, readable

if TYPE_CHECKING:
    from dpsim import Log

MOST_CHANNELS = 16
_MOST_ON_AN_AXIS = 3
# Channels share an axis if their names are the same without these parts,
_SOURCE = re.compile(
    r"^(gps|estimate|measured|mru|(reference|gyro)(_\d+)?)_|(?<=^anemometer)_\d+"
    r"|_(order|feedback|setpoint|planned|limit)$"
)
_SAME_AS = {"anemometer_speed": "wind_speed"}  # or by this table.
_TITLES = {
    RISK: "Risk",
    GPS_DRIFT: "Measured drift",
    "gps_north": "Measured north",
    "gps_east": "Measured east",
    "gyro_heading": "Measured heading",
    "mru_roll": "Measured roll",
    "mru_pitch": "Measured pitch",
    "anemometer_speed": "Measured wind",
    "anemometer_angle": "Wind from the bow",
}
_UNITS = {"degree": "°", "percent": "%", "1": ""}


class Plotted(NamedTuple):
    """What has been read for the plots: each channel's envelope, and its value at the cursor."""

    envelopes: dict[str, Envelope]
    values: dict[str, float]


def plottable(log: Log) -> list[str]:
    """Return the names of all that can be plotted of `log`."""
    return list(dict.fromkeys([RISK, *readable(log.channels)]))


def is_truth(log: Log, name: str) -> bool:
    return name != RISK and log.arrays[name]["truth"]


def title(log: Log, name: str) -> str:
    """Return a channel's name in words, such as "Aft tunnel, order" for "thruster_4_order"."""
    if name in _TITLES:
        return _TITLES[name]
    units = {group: [each.name for each in of] for group, of in log.vessel.sensor_groups.items()}
    units["thruster"] = [] if log.vessel.unknown else [each.name for each in log.vessel.thrusters]
    if parts := re.fullmatch(rf"({'|'.join(units)})_(\d+)_(\w+)", name):
        group, number = units[parts[1]], int(parts[2])
        if 0 < number <= len(group):
            return f"{group[number - 1]}, {parts[3].replace('_', ' ')}"
    words = ("true " * is_truth(log, name) + name).replace("_", " ")
    return words[0].upper() + words[1:]


def meaning(log: Log, name: str) -> str:
    if name == RISK:
        return "the chance of passing the watch circle within 15 minutes"
    return log.arrays[name]["description"]


def unit(log: Log, name: str) -> str:
    """Return the unit of a channel as it is written on screen."""
    stored = "percent" if name == RISK else log.arrays[name]["unit"]
    return _UNITS.get(stored, stored)


def axes(log: Log, names: Iterable[str]) -> list[list[str]]:
    """Share `names` out among stacked axes. Readings of one quantity go on the same axis."""
    stacked: list[list[str]] = []
    latest: dict[tuple[str, str], list[str]] = {}
    for name in names:
        quantity = _SOURCE.sub("", name)
        key = _SAME_AS.get(quantity, quantity), unit(log, name)
        if key not in latest or len(latest[key]) == _MOST_ON_AN_AXIS:
            latest[key] = []
            stacked.append(latest[key])
        latest[key].append(name)
    return stacked


def read(
    traces: Traces,
    review: Review | None,
    names: Iterable[str],
    view: tuple[int, int, int],
    tick: int,
) -> Plotted:
    """Read `names` at `tick`, and over the `view`: its start, its stop and its number of bins."""

    def envelope(name: str, *view: int) -> Envelope:
        if name != RISK:
            return traces.envelope(name, *view)
        assert review is not None
        ticks, lows, highs = review.risk_envelope(*view)
        return Envelope(ticks, 100 * lows, 100 * highs)

    known = [name for name in names if review or name != RISK]
    values = {name: float(envelope(name, tick, tick + 1, 1).maxima[0]) for name in known}
    return Plotted({name: envelope(name, *view) for name in known}, {RISK: math.nan} | values)

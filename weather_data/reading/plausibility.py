"""Judging what a file leaves unsaid by how its wind and waves go together."""

from pathlib import Path

import numpy as np

from ..clock import DAY, HOUR
from ..errors import InputError
from ..variables import Floats, Ticks
from .merging import Part

_SAMPLE = 500  # values, spread over the records
_LONG_ENOUGH = 5 * DAY  # a single gale or swell may break any of the rules below
_VARIED = 12  # distinct wave heights; fewer are somebody's design cases, and no real sea

_DEVELOPED = 0.0246  # s2/m: Hs over wind speed squared in a fully developed Pierson-Moskowitz sea
# The share of that Hs under the strongest tenth of the winds. It was over 0.28 in each week of
# buoy, platform and hindcast records from the North Sea and the Atlantic; knots divide it by 3.8.
_LOW_SEA, _HIGH_SEA = 0.25, 1.5
_GALE = 12.0  # m/s, and also the highest Beaufort force
_RELATED = 0.3  # correlation of wind and Hs

# The median of Tp over the root of Hs (s, m) was over 4 in each of those weeks. Waves break near 3.
_STEEPEST_PEAK, _STEEPEST_SEA = 4.0, 3.2

# Strong winds (m/s), and how many of them it takes to judge the waves' convention by them.
_STRONG = ((10.0, 4), (7.0, 24))
_OPPOSED = 120.0  # degrees
_MOSTLY = 0.7


def judge(parts: list[Part], notes: list[str]) -> None:
    """Refuse a unit or convention that cannot be ours, and convert a period that cannot be Tp."""
    for part in parts:
        if part.source.stored is None:
            nearest_first = [part, *parts]
            _judge_wind_unit(part, nearest_first)
            _judge_steepness(part)
            _note_open_period(part)
            _judge_wave_convention(part, nearest_first, notes)


def _judge_wind_unit(part: Part, parts: list[Part]) -> None:
    wind = part.variables.get("wind_speed")
    if wind is None or wind.unit_stated or not (sea := _with_sea(part, "wind_speed", parts)):
        return
    speeds, heights = sea
    strongest = np.argsort(speeds)[-len(speeds) // 10 :]
    speed, height = speeds[strongest].mean(), heights[strongest].mean()
    developed = _DEVELOPED * speed**2
    too_fast = speed > _GALE and height < _LOW_SEA * developed
    forces = speeds.max() <= _GALE and height > _HIGH_SEA * developed and not (speeds % 1).any()
    if (too_fast or forces) and np.corrcoef(speeds, heights)[0, 1] > _RELATED:
        raise InputError(
            f"{part.source.name}: column {wind.label!r} states no unit, and winds of {speed:.0f} "
            f"with waves of {height:.1f} m look like {'knots' if too_fast else 'Beaufort'}. Add "
            "--unit wind_speed=UNIT, with m/s if they are that."
        )


def _judge_steepness(part: Part) -> None:
    period, waves = part.variables.get("wave_period"), part.variables.get("wave_height")
    if period is None or waves is None or (period.kind_stated and waves.unit_stated):
        return
    if not (sea := _with_sea(part, "wave_period", [part])):
        return
    periods, heights = sea
    ratio = np.median(periods / np.sqrt(np.maximum(heights, 0.01)))
    if ratio < _STEEPEST_SEA and not waves.unit_stated:
        raise InputError(
            f"{part.source.name}: column {waves.label!r} states no unit, and in metres its waves "
            "are too steep for their periods. Add --unit wave_height=UNIT, like ft."
        )
    # Under our own name for it, a period is Tp by definition.
    if ratio < _STEEPEST_PEAK and not period.kind_stated and period.label.lower() != "wave_period":
        period.kind_stated = True
        note = period.to_peak("mean")
        part.source.notes.append(f"{note} It is too short to be Tp itself (see --period-kind).")


def _note_open_period(part: Part) -> None:
    if (period := part.variables.get("wave_period")) and not period.kind_stated:
        part.source.notes.append(
            f"{period.label!r} does not say what kind of period it is, and is taken as Tp "
            "(see --period-kind)."
        )


def _judge_wave_convention(part: Part, parts: list[Part], notes: list[str]) -> None:
    """Waves run with a strong wind, so if they never do, one direction has the other convention."""
    if (waves := part.variables.get("wave_direction")) is None:
        return
    ticks, directions = _sample(part, "wave_direction")
    apart = np.abs(directions - _beside(parts, "wind_direction", ticks))
    speeds = np.where(np.isnan(apart), np.nan, _beside(parts, "wind_speed", ticks))
    opposed = (apart > _OPPOSED) & (apart < 360 - _OPPOSED)
    judged = [
        opposed[speeds >= strong] for strong, few in _STRONG if (speeds >= strong).sum() >= few
    ]
    if judged and judged[0].mean() >= _MOSTLY:
        fault = f"the waves run against {judged[0].mean():.0%} of the strong winds"
    elif waves.convention == "unknown" and (not judged or judged[0].mean() > 1 - _MOSTLY):
        fault = "nothing in the file shows the waves' convention"
    else:
        return
    if waves.convention != "stated":
        raise InputError(
            f"{part.source.name}: {fault}, so their direction may be the one they are going to. "
            "Add --convention wave_direction=to if so, or wave_direction=from if not."
        )
    notes.append(f"In {Path(part.source.name).name} {fault}; check --convention.")


def _with_sea(part: Part, name: str, parts: list[Part]) -> tuple[Floats, Floats] | None:
    """A sample of the variable `name`, and Hs at the same times, if that is enough to judge by."""
    ticks, values = _sample(part, name)
    heights = _beside(parts, "wave_height", ticks)
    both = ~np.isnan(heights)
    if len(np.unique(heights[both])) < _VARIED or np.ptp(ticks[both]) < _LONG_ENOUGH:
        return None
    return (values[both], heights[both]) if np.ptp(values[both]) else None


def _sample(part: Part, name: str) -> tuple[Ticks, Floats]:
    values = part.variables[name].values
    known = np.flatnonzero(~np.isnan(values))
    known = known[:: 1 + len(known) // _SAMPLE]
    return part.ticks[known], values[known]


def _beside(parts: list[Part], name: str, ticks: Ticks) -> Floats:
    """The variable `name` within an hour of each of `ticks`, from the first part that has it."""
    found = np.full(len(ticks), np.nan)
    for part in (part for part in parts if name in part.variables):
        if not len(lacking := np.flatnonzero(np.isnan(found))):
            break
        at, values = part.ticks, part.variables[name].values
        if (absent := np.isnan(values)).any():
            at, values = at[~absent], values[~absent]
        if len(at):
            first = np.searchsorted(at, ticks[lacking]).clip(max=len(at) - 1)
            first -= (at[first] - ticks[lacking] >= HOUR) & (first > 0)
            close = np.abs(at[first] - ticks[lacking]) < HOUR
            found[lacking[close]] = values[first[close]]
    return found

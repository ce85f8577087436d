"""Check what a file leaves unsaid against the way that real wind and waves go together."""

from pathlib import Path

import numpy as np

from ..angles import signed
from ..clock import DAY, HOUR
from ..errors import InputError
from ..variables import Floats, Ticks
from .merging import Part
from .options import Options

_SAMPLE = 500  # a variable is judged by about this many values, spread over the records
_LONG_ENOUGH = 5 * DAY  # in shorter records, one gale or swell may break the rules below
_VARIED = 12  # fewer distinct values than this are design cases, and no real weather
_UNCHANGING = 2 * DAY  # real weather does not keep exactly one value for this long

_DEVELOPED = 0.0246  # s2/m; Hs divided by the wind speed squared, in a fully developed sea
# Limits on the real Hs as a fraction of that Hs, under the strongest tenth of the winds. It is over
# 0.28 in every week of our buoy, platform and hindcast records from the North Sea and the Atlantic.
# Reading knots as m/s divides it by 3.8.
_LOW_SEA, _HIGH_SEA = 0.25, 1.5
_GALE = 12.0  # m/s, and also the highest Beaufort force
_RELATED = 0.3  # wind and Hs must correlate this well for the one to judge the other

# The median of Tp / sqrt(Hs), in s and m, is over 4 in each of those weeks. Waves break near 3.
_STEEPEST_PEAK, _STEEPEST_SEA = 4.0, 3.2

# Each pair is a strong wind (m/s), and the number of such winds needed to judge a convention.
_STRONG = ((10.0, 4), (7.0, 24))
_OPPOSED = 120.0  # degrees
_MOSTLY = 0.7


def judge(parts: list[Part], options: Options, notes: list[str]) -> None:
    """Refuse fillers, and units or conventions that cannot be ours. Convert too short a "Tp"."""
    for part in parts:
        if part.source.provider.stored is None:
            _judge_constants(part, options)
            _judge_wind_unit(part, [part, *parts])
            _judge_steepness(part)
            if (period := part.variables.get("wave_period")) and not period.kind_stated:
                part.source.notes.append(f"{period.label!r} is taken as Tp (see --period-kind).")
            _judge_wave_convention(part, [part, *parts], notes)


def _judge_constants(part: Part, options: Options) -> None:
    """Ask about a column that holds one value while the rest of the weather changes."""
    for name, series in part.variables.items():
        if series.constant is None or name == "depth" or name in options.columns:
            continue
        # A column under our own name was written for us, perhaps for a study with a fixed value.
        lasting = np.ptp(_sample(part, name)[0]) >= _UNCHANGING and series.label.lower() != name
        varied = any(len(np.unique(_sample(part, other)[1])) >= _VARIED for other in part.variables)
        if varied and (lasting or series.constant == 0):
            raise InputError(
                f"{part.source.name}: column {series.label!r} is {series.constant:g} in every row, "
                f"so it may be a filler. If it is the true {name}, add --column "
                f"'{name}={series.label}'. If not, name another column in that way, or add "
                f"--column {name}= to leave it out."
            )


def _judge_wind_unit(part: Part, parts: list[Part]) -> None:
    """Refuse a wind without a unit that is too strong or too weak for its waves in m/s."""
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
    """Deal with waves that are too steep: their height is in feet, or their period is a mean."""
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


def _judge_wave_convention(part: Part, parts: list[Part], notes: list[str]) -> None:
    """Refuse waves that run against most strong winds, unless their convention is stated."""
    if (waves := part.variables.get("wave_direction")) is None:
        return
    ticks, directions = _sample(part, "wave_direction")
    apart = np.abs(signed(directions - _beside(parts, "wind_direction", ticks)))
    speeds = np.where(np.isnan(apart), np.nan, _beside(parts, "wind_speed", ticks))
    opposed = apart > _OPPOSED
    judged = [opposed[speeds >= wind] for wind, few in _STRONG if (speeds >= wind).sum() >= few]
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
    """Sample the variable `name` and Hs at the same times. Return None if that is too little."""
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
    """The value of `name` within an hour of each tick, from the first part that has one."""
    found = np.full(len(ticks), np.nan)
    for part in (part for part in parts if name in part.variables):
        known = ~np.isnan(part.variables[name].values)
        if known.any():
            at, values = part.ticks[known], part.variables[name].values[known]
            nearest = np.searchsorted((at[:-1] + at[1:]) // 2, ticks)
            wanted = np.isnan(found) & (np.abs(at[nearest] - ticks) < HOUR)
            found[wanted] = values[nearest[wanted]]
    return found

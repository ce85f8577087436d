"""Features of how hard the thrusters work and how well the vessel holds."""

import numpy as np

from dpsim.log.channels import Status
from dpsim.log.source import magnitude
from weather_data.clock import SECOND

from ..bridge.signals import Bridge
from ..bridge.trailing import Series, earlier, mean, peak
from .minutely import average, by_minute, largest, last

_VELOCITY_BASE = 5 * SECOND
_LEAD = 10 * SECOND
# Two running means of this many ticks take out wave motion about as the observer does.
_WAVE_FILTER = 9 * SECOND


def thruster_use(bridge: Bridge) -> dict[str, Series]:
    """Return the features of thrust and power for each minute of `bridge`."""
    status = bridge["status"]
    saturated = average(np.where(np.isnan(status), status, bridge.reports(Status.SATURATED)))
    use = {"tunnel": np.zeros_like(saturated), "azimuth": np.zeros_like(saturated)}
    for index, thruster in enumerate(bridge.vessel.thrusters):
        own = average(np.abs(bridge.thruster(index, "feedback"))) / 100
        use[thruster.kind] = np.maximum(use[thruster.kind], own)
    series = {"tunnel_use": use["tunnel"], "azimuth_use": use["azimuth"], "saturated": saturated}
    available = last(bridge["power_limit"])
    return {f"{name}_{n}": mean(each, n) for name, each in series.items() for n in (1, 10, 60)} | {
        "power_use_5": mean(average(bridge["power"]), 5) / np.maximum(available, 1),
        "power_share": available / bridge.vessel.thruster_power,
        "gain": last(bridge["gain"]),
    }


def motion(bridge: Bridge) -> dict[str, Series]:
    """Return the features of drift, heading, roll and pitch for each minute of `bridge`."""
    furthest = largest(bridge.drift)
    seen = np.fmax.reduce(by_minute(bridge.drift), axis=1) if np.isnan(furthest).any() else furthest
    north, east = bridge["estimate_north"], bridge["estimate_east"]
    soon = [
        last(part) + (last(part) - last(part, _VELOCITY_BASE)) * (_LEAD / _VELOCITY_BASE)
        for part in (north, east)
    ]
    slow_drift, wave_motion = _slow_and_fast(bridge)
    heading_error = average(np.abs(bridge.heading_error))
    return {
        "drift_now": last(bridge.slow_drift),
        "drift_soon": magnitude(*soon),
        # A minute with a gap counts as missing, but the drift that was seen in it still counts.
        **{f"drift_peak_{n}": np.maximum(peak(furthest, n), peak(seen, n)) for n in (1, 5, 15, 60)},
        **{f"drift_mean_{n}": mean(furthest, n) for n in (10, 30, 60)},
        "slow_drift_30": mean(average(slow_drift), 30),
        "wave_motion_30": mean(average(wave_motion), 30),
        "heading_error_1": heading_error,
        "heading_error_30": mean(heading_error, 30),
        "roll_30": mean(average(np.abs(bridge["mru_roll"])), 30),
        "pitch_30": mean(average(np.abs(bridge["mru_pitch"])), 30),
    }


def _slow_and_fast(bridge: Bridge) -> tuple[Series, Series]:
    """Return the drift without wave motion, and the size of the wave motion, in metres.

    Without the observer's estimate, a filter separates them. Its result is a few seconds late.
    """
    measured = [bridge["gps_north"], bridge["gps_east"]]
    if "estimate_north" in bridge and "estimate_east" in bridge:
        slow, slow_drift = [bridge["estimate_north"], bridge["estimate_east"]], bridge.slow_drift
    else:
        slow = [mean(mean(axis, _WAVE_FILTER), _WAVE_FILTER) for axis in measured]
        slow_drift = magnitude(*slow)
        measured = [earlier(axis, _WAVE_FILTER - 1) for axis in measured]
    return slow_drift, magnitude(measured[0] - slow[0], measured[1] - slow[1])

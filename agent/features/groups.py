"""The groups of channels that a source may lack, and the features that need each group.

The position belongs to no group, because there is no advice without it.
"""

from collections.abc import Mapping
from enum import IntFlag
from fnmatch import fnmatchcase

import numpy as np
from numpy.typing import NDArray

from ..bridge.signals import Bridge
from .glossary import FEATURES


class Group(IntFlag):
    """Something that a source may lack altogether, as opposed to a reading that is missing now."""

    WIND = 1
    WAVES = 2
    CURRENT = 4
    MOTION = 8
    THRUSTERS = 16
    DP_SYSTEM = 32
    DESCRIPTION = 64  # the vessel's particulars, which are no channel


_CHANNELS = {
    Group.WIND: ("anemometer_speed", "anemometer_angle"),
    Group.WAVES: ("measured_wave_height", "measured_wave_period", "measured_wave_direction"),
    Group.CURRENT: ("measured_current_speed", "measured_current_direction"),
    Group.MOTION: ("mru_roll", "mru_pitch"),
    Group.DP_SYSTEM: (
        *("estimate_north", "estimate_east", "heading_setpoint", "heading_planned"),
        *("gain", "power", "power_limit", "status", "thrusters_lost"),
    ),
}
_FROM_THE_BOW = Group.WIND | Group.WAVES | Group.CURRENT | Group.DP_SYSTEM  # These need a heading.
# Thrust and power mean nothing to the model unless the thrusters are described.
NEEDING_A_VESSEL = Group.DESCRIPTION | Group.THRUSTERS | Group.DP_SYSTEM
_LOADS = Group.WIND | Group.WAVES | Group.CURRENT | Group.DP_SYSTEM | Group.DESCRIPTION
# A feature needs the groups of the first line with a pattern that matches its name.
_PATTERNS = (
    (("drift_peak_*", "drift_mean_*", "slow_drift_*", "wave_motion_*"), Group(0)),
    (("position_alarm", "depth"), Group(0)),
    (("thrust_share_*", "effort_*", "strained_share"), _LOADS | Group.THRUSTERS),
    (("*load_share*", "g*_share*", "*group_strain", "thrust_left"), _LOADS),
    (("*_surge", "steady_*", "wave_bow", "wave_stern"), _LOADS),
    (("wind_*",), Group.WIND),
    (("wave_height", "wave_trend", "wave_period", "wave_off_bow"), Group.WAVES),
    (("current_*",), Group.CURRENT),
    (("roll_*", "pitch_*"), Group.MOTION),
    (("tunnel_use_*", "azimuth_use_*", "thruster_alarm"), Group.THRUSTERS),
    (("*",), Group.DP_SYSTEM),
)
NEEDS = {
    name: next(
        groups for patterns, groups in _PATTERNS if any(fnmatchcase(name, p) for p in patterns)
    )
    for name in FEATURES
}


def lacking(bridge: Bridge) -> Group:
    """Return the groups of which the bridge lacks a channel, or which it cannot make sense of."""
    thrusters = [
        f"thruster_{number}_{name}"
        for number, each in enumerate(bridge.vessel.thrusters, start=1)
        for name in ("feedback", "angle_feedback")[: 1 + (each.kind == "azimuth")]
    ]
    channels = {**_CHANNELS, Group.THRUSTERS: thrusters}
    absent = sum(g for g, names in channels.items() if not all(n in bridge for n in names))
    no_heading = "gyro_heading" not in bridge
    return Group(absent | _FROM_THE_BOW * no_heading | NEEDING_A_VESSEL * bridge.vessel.unknown)


def interrupted(features: Mapping[str, NDArray]) -> NDArray[np.uint8]:
    """Return, for each minute, the groups whose own features lack the readings that they need."""
    own = (name for name, groups in NEEDS.items() if groups.bit_count() == 1)
    return np.bitwise_or.reduce([np.isnan(features[name]) * np.uint8(NEEDS[name]) for name in own])

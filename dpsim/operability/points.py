"""The motion of a point on board, from the hull's motion as a rigid body."""

import numpy as np

from weather_data import InputError
from weather_data.clock import STEP
from weather_data.synthesis.spectra import Floats

from ..log.source import Samples
from ..vessel import Vessel
from .limits import Point


def point_motion(samples: Samples, point: Point, vessel: Vessel) -> dict[str, Floats]:
    """Return each of `POINT_FIGURES` at every sample. Vertical figures are positive upwards.

    The hull turns about midships at the waterline: by its heading, then pitch, then roll (Fossen,
    Handbook of Marine Craft Hydrodynamics and Motion Control, the zyx convention). The velocity is
    the mean over the half second before a sample, and 0 at the first.
    """
    roll, pitch = np.radians(samples["roll"]), np.radians(samples["pitch"])
    height = point.z - vessel.hull.draught

    sin, cos = np.sin(roll), np.cos(roll)
    starboard, up = point.y * cos + height * sin, height * cos - point.y * sin
    sin, cos = np.sin(pitch), np.cos(pitch)
    forward, up = point.x * cos - up * sin, up * cos + point.x * sin
    rise = up - height - samples["heave"]

    north, east = _in_earth_axes(forward, starboard, samples["heading"])
    wanted_north, wanted_east = _in_earth_axes(point.x, point.y, samples["heading_setpoint"])
    north += samples["north"] - wanted_north
    east += samples["east"] - wanted_east
    return {
        "vertical_motion": rise,
        "vertical_velocity": np.diff(rise, prepend=rise[0]) / STEP,
        "horizontal_excursion": np.sqrt(north * north + east * east),
    }


def _in_earth_axes(
    forward: Floats | float, starboard: Floats | float, heading: Floats
) -> tuple[Floats, Floats]:
    """Return metres north and east, for a `heading` in degrees."""
    angle = np.radians(heading)
    sin, cos = np.sin(angle), np.cos(angle)
    return forward * cos - starboard * sin, forward * sin + starboard * cos


def check_reach(point: Point, vessel: Vessel) -> None:
    """Refuse a point that lies more than the vessel's own length outside her hull."""
    hull = vessel.hull
    for axis, edge in (("x", hull.length / 2), ("y", hull.beam / 2), ("z", hull.draught)):
        if abs(value := getattr(point, axis)) > edge + hull.length:
            raise InputError(
                f"The point {point.name!r} has {axis} = {value:g}, which is out of reach of "
                f"{vessel.name} ({hull.length:g} m long). Give metres forward of midships, to "
                "starboard and above the keel, or choose the job's vessel with --vessel."
            )

"""Choose one station or grid point among several."""

from collections.abc import Callable, Sequence

import numpy as np

from ..angles import signed
from ..errors import InputError
from ..table import plain
from ..variables import Floats
from .options import Options

NEARBY = 50.0  # km; a station or a point this close to a position stands for it
_EARTH_RADIUS = 6371.0  # km
_NEIGHBOURS = 9  # this many grid points are tried if the nearest is on land

Position = tuple[float, float]


def distance(latitudes: Floats | float, longitudes: Floats | float, to: Position) -> Floats:
    """Return the great-circle distances in km from points in degrees to the position `to`."""
    north, east = np.radians(latitudes - to[0]), np.radians(longitudes - to[1])
    narrowing = np.cos(np.radians(latitudes)) * np.cos(np.radians(to[0]))
    haversine = np.sin(north / 2) ** 2 + narrowing * np.sin(east / 2) ** 2
    return 2 * _EARTH_RADIUS * np.arcsin(np.sqrt(np.minimum(haversine, 1)))


def in_words(position: Position) -> str:
    """Write `position` as --position takes it."""
    return f"{position[0]:.6g},{signed(position[1]):.6g}"


def choose_station(name: str, stations: Sequence[str], options: Options) -> int | None:
    """Return the index of the chosen station, or None if --position is to decide."""
    listed = ", ".join(stations[:20]) + (", ..." if len(stations) > 20 else "")
    if options.station is not None:
        for same in (str, plain):
            for index, station in enumerate(stations):
                if same(station) == same(str(options.station)):
                    options.applied.add("--station")
                    return index
        raise InputError(f"{name} has no station '{options.station}'. It has {listed}.")
    if len(stations) > 1 and options.position is None:
        raise InputError(
            f"{name} holds {len(stations)} stations: {listed}. Choose one with --station."
        )
    return 0 if len(stations) == 1 else None


def choose_point(
    name: str,
    latitudes: Floats,
    longitudes: Floats,
    options: Options,
    has_values: Callable[[int], bool],
) -> tuple[int, str]:
    """Return the index of the nearest point that has values, and a note that says which it is."""
    extent = (
        f"latitudes {np.nanmin(latitudes):g} to {np.nanmax(latitudes):g}, "
        f"longitudes {np.nanmin(longitudes):g} to {np.nanmax(longitudes):g}"
    )
    if options.position is None:
        raise InputError(
            f"{name} holds {len(latitudes)} positions ({extent}). Choose one with "
            "--position LAT,LON."
        )
    options.applied.add("--position")
    wanted = in_words(options.position)
    away = distance(latitudes, longitudes, options.position)
    order = np.argsort(away, kind="stable")[:_NEIGHBOURS]
    nearest = (latitudes[order[0]], longitudes[order[0]])
    spacings = distance(latitudes, longitudes, nearest)
    reach = max(NEARBY, 1.5 * min(np.min(spacings, where=spacings > 0, initial=200), 200))
    if not away[order[0]] <= reach:
        raise InputError(
            f"{name}: the position {wanted} is {away[order[0]]:.0f} km from the file's nearest "
            f"({extent}). Give --position as latitude,longitude, with south and west negative."
        )
    for index in order[away[order] <= reach].tolist():
        if has_values(index):
            point = in_words((latitudes[index], longitudes[index]))
            which = "nearest" if index == order[0] else "nearest with values"
            note = f"The point {point} is read: the {which}, {away[index]:.0f} km from {wanted}."
            return index, note
    raise InputError(
        f"{name} has no values within {reach:.0f} km of {wanted}, which may be on land. Choose "
        "another --position."
    )

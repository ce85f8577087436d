"""The outline that the vessel is expected to stay inside."""

import numpy as np

from dpsim.engine.ensemble import Tracks

from .results import Footprint

_SIDES = 36
_INSIDE = 0.9  # the share of the runs that stay inside the outline throughout
# The sensors misjudge the weather, so the true runs spread further than the simulated ones. This
# factor keeps that share of them inside in `benchmarks/what_would_help.py --tuning --moments 30`.
_WIDENING = 1.3
_THIN = 2  # Every second sample is enough to find how far a run reaches.


def footprint_of(tracks: Tracks) -> Footprint:
    """Return a convex outline in the runs' mean shape, scaled to hold nine true runs in ten."""
    places = np.stack([tracks.north[:, ::_THIN], tracks.east[:, ::_THIN]], axis=-1)
    centre = np.median(places, axis=(0, 1))
    angles = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)
    normals = np.array([np.cos(angles), np.sin(angles)], np.float32)
    reach = ((places - centre) @ normals).max(axis=1)  # of each run in each direction
    shape = np.maximum(reach.mean(axis=0), 0.01)
    shape *= np.quantile((reach / shape).max(axis=1), _INSIDE)
    # Each corner is where the tangents in two neighbouring directions meet.
    half = np.pi / _SIDES
    following = np.roll(shape, -1)
    along = (shape + following) / (2 * np.cos(half)) + 1j * (following - shape) / (2 * np.sin(half))
    corners = complex(*centre) + along * np.exp(1j * (angles + half))
    corners = corners.mean() + _WIDENING * (corners - corners.mean())
    closed = np.append(corners, corners[0])
    return Footprint(tuple(closed.real.tolist()), tuple(closed.imag.tolist()))

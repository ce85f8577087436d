"""Choose a heading as a crew must: from the mean weather, before the waves are known.

Picking whichever heading turned out to work would count luck with wave groups as workable time. The
choice goes by strain: the largest ratio of an hour's figures to their limits.
"""

import numpy as np
import xarray as xr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from weather_data import Means
from weather_data.angles import bearing
from weather_data.variables import Floats

from .job import Job

_STRAINS = (0.1, 10.0)  # strain is clipped to this range, beyond which it changes no choice
_POWER = 6  # strain is raised to this power, so that a job's worst hours decide its heading
_ONLY_DRIFT = {"drift": 5.0}  # m; a job that limits only the weather is planned as if by this
_FOLD = 24  # consecutive hours that fall in the same fold of the cross-validation


def strain_of(hours: xr.Dataset, job: Job) -> xr.DataArray:
    """Return each simulated hour's strain. An hour off station has the highest."""
    limits = job.simulated_limits() or _ONLY_DRIFT
    ratios = xr.concat([hours[name] / most for name, most in limits.items()], "limit")
    return xr.where(hours["off_station"] > 0, np.inf, ratios.max("limit")).clip(*_STRAINS)


def expected_strain(hours: xr.Dataset, means: Means, job: Job) -> Floats:
    """Predict the strain from the mean weather. The result has shape (headings, hours).

    Even days are predicted by a regression on the odd days and the reverse, so that no prediction
    sees its own hour's gusts and waves. The result is all 1 if there is nothing to choose.
    """
    headings, known = list(job.headings().values()), np.flatnonzero(hours["known"])
    expected = np.ones((len(headings), hours.sizes["time"]))
    if len(headings) == 1 or len(known) == 1:
        return expected
    from sklearn.ensemble import HistGradientBoostingRegressor

    target = np.log(strain_of(hours, job).to_numpy()).mean(axis=1)
    symmetric = not any(point.y and point.limits.given() for point in job.points)
    weather = _seen_from_the_bow(means, np.array(headings)[:, None], symmetric)
    odd = np.arange(len(known)) // np.clip(len(known) // 8, 1, _FOLD) % 2 == 1
    for learnt, predicted in (known[odd], known[~odd]), (known[~odd], known[odd]):
        cases = np.concatenate(weather[:, learnt])
        leaf = min(1 + len(cases) // 100, 20)
        model = HistGradientBoostingRegressor(
            max_iter=60, min_samples_leaf=leaf, early_stopping=False, random_state=0
        ).fit(cases, target[:, learnt].ravel())
        logarithm = model.predict(np.concatenate(weather[:, predicted]))
        expected[:, predicted] = np.exp(logarithm).reshape(len(headings), -1)
    return expected


def easiest(strain: Floats, duration: int) -> NDArray[np.int64]:
    """Return the best heading, as a row of `strain`, for a job that starts in each hour."""
    padded = np.pad(strain**_POWER, ((0, 0), (0, duration - 1)))
    return sliding_window_view(padded, duration, axis=1).sum(axis=2).argmin(axis=0)


def as_planned(hours: xr.Dataset) -> xr.Dataset:
    """Return each of `hours` at the heading that is planned for it, without that dimension.

    Static capability has no luck in it, so it takes whichever heading holds.
    """
    choice = xr.DataArray(easiest(hours["expected_strain"].to_numpy(), 1), dims="time")
    planned = hours.isel(heading=choice).drop_vars("heading")
    return planned.assign(static_workable=hours["static_workable"].max("heading"))


def _seen_from_the_bow(means: Means, heading: Floats, symmetric: bool) -> NDArray[np.float32]:
    """Return the weather relative to each heading, with shape (headings, hours, features).

    It is mirrored where needed, so that the waves always come from starboard. Unless the job is
    `symmetric`, the side is a feature: a point off the centreline moves more on the weather side.
    """
    side = np.where(bearing(means.wave_direction - heading) > 180, -1, 1)
    features = [means.wind_speed, means.wave_height, means.wave_period]
    features += [] if symmetric else [side]
    for size, direction in (
        (means.wind_speed, means.wind_direction),
        (means.wave_height, means.wave_direction),
        (means.current_speed, means.current_direction),
    ):
        angle = side * np.radians(direction - heading)
        features += [size * np.cos(angle), size * np.sin(angle)]
    return np.stack(np.broadcast_arrays(*features), axis=-1, dtype=np.float32)

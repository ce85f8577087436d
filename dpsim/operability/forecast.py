"""Each hour's chance that the job can start and finish, from many seeds of one forecast."""

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import betaincinv

from .job import Job
from .verdicts import breaches
from .windows import can_start

CONFIDENCE = 0.95


def forecast(hours: xr.Dataset, job: Job) -> pd.DataFrame:
    """A row for each starting hour, at the heading that most seeds finish on.

    The heading is chosen once for all seeds, as a crew must choose before it knows the waves.
    """
    duration, seeds = job.duration_hours, hours.sizes["seed"]
    finished = can_start(hours["workable"].to_numpy(), duration).sum(axis=1)
    ahead = {"time": 1 - duration}
    drift = hours["drift"].mean("seed").rolling(time=duration, min_periods=1).max().shift(ahead)
    choice = np.lexsort((drift.to_numpy(), -finished), axis=0)[0]
    at = choice, np.arange(len(choice))
    successes = finished[at]

    stops = {}
    for name, over in breaches(hours, job.limits).items():
        within = (~over).broadcast_like(hours["workable"]).to_numpy().astype(float)
        stops[name] = (1 - can_start(within, duration)).sum(axis=1)[at]
    binding = np.array(list(stops))[np.argmax(list(stops.values()), axis=0)]

    # Clopper and Pearson's one-sided bound, with Bonferroni's allowance for picking the luckiest.
    doubt = (1 - CONFIDENCE) / hours.sizes["heading"]
    at_least = betaincinv(successes, seeds - successes + 1, doubt)
    return pd.DataFrame(
        {
            "time": hours["time"],
            "wave_height": hours["wave_height"].where(hours["known"]),
            "wind_speed": hours["wind_speed"].where(hours["known"]),
            "chance": successes / seeds,
            "chance_at_least": np.where(successes == 0, 0, at_least),
            "heading": np.where(successes > 0, hours["heading"].to_numpy()[choice], ""),
            "binding": np.where(successes < seeds, binding, ""),
            "static_can_start": can_start(hours["static_workable"].to_numpy(), duration).max(0),
        }
    )

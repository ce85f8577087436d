"""Fit a whole model to rows of features, whether they come from datasets or from a fleet."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpsim import Vessel
from dpsim.parallel import Progress
from icm import fit_logistic

from .. import features
from ..drift import HORIZON, drift_band
from . import cases
from .cases import Columns
from .memory import remember
from .model import FORMAT, FleetRecord, Header, Model, TrainingLog
from .network import Network, Preset
from .predictor import Predictor, randomly_masked

Rows = tuple[NDArray[np.float32], NDArray[np.float32]]  # The inputs, and the drift that followed.

# Depth bears on no load, and would only tell the network which site it is at.
INPUTS = [name for name in features.NAMES if name != "depth"]
FEWEST_ROWS = 4 * HORIZON  # So many are needed on each side of an edge to learn where it lies.

_SETTINGS = "gain", "power_share"


class Experience(NamedTuple):
    """What a model learns from.

    Attributes:
        rows: The rows of the splits "train", "validation" and "calibration". After the `inputs`
            they may have the column `lacking`.
        remembered: The stretches of minutes that `remember` takes the cases from.
        logs, credits, vessels, fleet: Where all that came from, as the model's header gives it.
        inputs: The features that `rows` hold.
    """

    rows: Mapping[str, Rows]
    remembered: Iterable[Columns]
    logs: Sequence[TrainingLog]
    credits: Sequence[str]
    vessels: Sequence[Vessel] = ()
    fleet: FleetRecord | None = None
    inputs: Sequence[str] = INPUTS


def learning_rows(stretches: Iterable[Columns], every: int = 1) -> Rows:
    """Return one in `every` of the minutes of `stretches` that are `usable` and complete."""
    parts = []
    for minutes in stretches:
        chosen = np.flatnonzero(minutes["usable"])[::every]
        table = cases.table(minutes, [*INPUTS, "max_drift"], chosen)
        parts.append(table[~np.isnan(table).any(axis=1)])
    rows = np.concatenate(parts)
    return rows[:, :-1], rows[:, -1]


def fit_model(
    experience: Experience,
    preset: Preset,
    risk: float,
    seed: int = 0,
    progress: Progress | None = None,
    start: Model | None = None,
) -> Model:
    """Train and calibrate a network, and remember its cases. It may `start` from another model."""
    from .fitting import Examples, fit_network

    rows, earlier = experience.rows, [start.header] if start else []
    names = list(experience.inputs)
    withhold = partial(randomly_masked, inputs=names, optional=preset.optional)
    examples = Examples(*rows["train"]), Examples(*rows["validation"])
    network, losses = fit_network(
        *examples, preset, seed, progress, withhold=withhold, start=start.network if start else None
    )
    inputs, drift = rows["calibration"]
    network = calibrated(
        network, preset.edges, withhold(inputs, np.random.default_rng(seed)), drift
    )
    settings = {
        name: np.append(
            rows["train"][0][:, names.index(name)], [each.settings_seen[name] for each in earlier]
        )
        for name in _SETTINGS
        if name in names
    }
    credits = [*experience.credits, *(line for each in earlier for line in each.credits)]
    header = Header(
        **FORMAT.stamp(),
        preset=preset.name,
        seed=seed,
        risk=risk,
        inputs=names,
        edges=preset.edges,
        optional=tuple(str(group.name) for group in preset.optional),
        settings_seen={name: (np.nanmin(each), np.nanmax(each)) for name, each in settings.items()},
        vessels=list(experience.vessels),
        fleet=experience.fleet,
        logs=[*experience.logs, *(log for each in earlier for log in each.logs)],
        rows={split: len(drift) for split, (_, drift) in rows.items()},
        validation_losses=losses,
        credits=list(dict.fromkeys(credits)),
    )
    predictor = Predictor(network, names, preset.edges, preset.optional)
    return Model(header, network, remember(predictor, experience.remembered, seed))


def calibrated(
    network: Network,
    edges: Sequence[float],
    inputs: NDArray[np.float32],
    drift: NDArray[np.float32],
) -> Network:
    """Return `network` with the log-odds at each of its `edges` calibrated by Platt scaling.

    `inputs` are rows of features, and `drift` is the largest drift (m) that followed each. Log-odds
    with few rows on either side of their edge are left as they are.
    """
    odds, band = network.log_odds(inputs), drift_band(drift, edges)
    calibration = network.calibration.copy()
    for level in range(len(calibration)):
        reached = band >= level
        beyond = band[reached] > level
        if min(beyond.sum(), (~beyond).sum()) >= FEWEST_ROWS:
            weight = np.full(len(beyond), 1 / HORIZON)  # This many rows share each outcome.
            calibration[level] = fit_logistic(odds[reached, level], beyond, weight, (1.0, 0.0), 1.0)
    return replace(network, calibration=calibration)

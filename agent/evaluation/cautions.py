"""The warnings of a report: too few episodes, seen weather, swapped columns and leaks."""

import itertools
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from ..advice.verdict import NO_LEAVE
from ..bridge.findings import STANDING
from ..dataset.datasheet import FEW_EPISODES, scarce_classes
from ..drift import CLASSES, PROBABILITIES
from .baselines import BOOSTING, ORACLE, too_little_to_fit
from .circles import at_circle
from .forecast import Entry
from .look_ahead import look_ahead
from .measures import Scores
from .trial import Trial

# A Brier score that is surely below these shares of the oracle's or of boosting's suggests a leak.
# The oracle does not know the present gust, and reaches only 0.94 of boosting's.
_TOO_GOOD = {ORACLE: 0.98, BOOSTING: 0.8}
_REORDERED = 0.8  # Warn if another order of the columns cuts the Brier score to this share.


def about_rows(trial: Trial, position_trusted: bool, advice: pd.DataFrame) -> Iterator[str]:
    """Yield the warnings that hold for every model. `advice` is that of any one of them."""
    if trial.dataset.real_ship:
        yield (
            f"{NO_LEAVE} These scores are of what the advice would have been, against her "
            "measured drift."
        )
        if not position_trusted and (advice["guards"] & int(STANDING)).all():
            yield (
                "Her channels do not confirm her position or her redundancy, so the rule would "
                "never have allowed leave. --track position does not ask for either."
            )
    if too_little_to_fit(trial):
        yield (
            "There are too few training rows to fit the baselines on. Persistence is fitted to the "
            "bundled model's simulated cases, and boosting is left out."
        )
    if position_trusted:
        yield (
            "The position is trusted: leave is granted although no second sensor confirms it. That "
            "is so with --trust-position, and for every dataset of format version 1."
        )
    if scarce := scarce_classes(trial.figures):
        yield (
            f"These rows hold under {FEW_EPISODES} episodes of "
            f"{at_circle(' and '.join(scarce), trial.circle)}, so every score is rough. A longer "
            "log gives surer ones."
        )


def about_entry(trial: Trial, entry: Entry) -> Iterator[str]:
    """Yield the warnings about how one model was trained or handed in."""
    if entry.seen:
        yield (
            f"{entry.name} was trained on the weather of {entry.seen:.1%} of these rows, so its "
            "scores flatter it. Score it on a time or a site that it has not seen."
        )
    # An easy mistake, because scikit-learn sorts classes as text: "5-10m" before "<5m".
    happened = np.eye(len(CLASSES))[trial.label]
    orders = [list(order) for order in itertools.permutations(range(len(CLASSES)))]
    errors = [np.square(entry.probabilities[:, order] - happened).sum() for order in orders]
    if entry.route != "model" and min(errors) < _REORDERED * errors[0]:
        best = [PROBABILITIES[column] for column in orders[np.argmin(errors)]]
        yield (
            f"{entry.name} would score far better with {', '.join(best)} read as "
            f"{', '.join(CLASSES)}. Check the order of its columns against the model's classes."
        )


def leaks(trial: Trial, own: Scores, baselines: Mapping[str, Scores]) -> list[str]:
    """Return a warning for each sign that a model has seen the future."""
    name, found = own.forecast.name, []
    if (sign := look_ahead(trial, own.forecast.entry.probabilities)).found:
        found.append(
            f"{name} fails the test for look-ahead: its risk moves with the drift {sign.minutes} "
            f"minutes later, which cannot be known in advance ({sign.score:.0f} standard errors). "
            "That is a leak. Look for inputs from later rows, such as a centred rolling mean."
        )
    yardstick = ORACLE if ORACLE in baselines else BOOSTING
    # On few episodes boosting learns too little to be a yardstick.
    if yardstick == ORACLE or (BOOSTING in baselines and not scarce_classes(trial.figures)):
        margin = own.samples["brier"] - _TOO_GOOD[yardstick] * baselines[yardstick].samples["brier"]
        if (trial.bootstrap.summarise(margin).high or 0) < 0:
            found.append(
                f"{name} scores far better than the {yardstick} baseline. Look for a leak: "
                "look-ahead to later rows, truth among its inputs, or training on the rows scored."
            )
    return found

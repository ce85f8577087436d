"""`CertainModel`, which asks a scikit-learn classifier or pipeline for what its ICM needs."""

import warnings
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from icm._validation import as_features, feature_names
from icm.results import Difference, Explanation, Vote

if TYPE_CHECKING:
    from icm.measure import ICM

# The names of features that a pipeline has prepared start with this. The names are saved, so a
# loaded ICM still shows whether its queries need preparing.
_PREPARED = "prepared "
_MOST_SPARSE_FEATURES = 2000  # Sparse features are made dense if there are at most this many.


@dataclass(eq=False)
class CertainModel:
    """A fitted classifier joined to its ICM, so that each call needs only the inputs.

    `ICM.from_model` makes one. In every method, `X` holds one input for each case or query, in any
    form that the classifier accepts.

    model: the classifier, which supplies the predictions and the scores.
    icm: the ICM that judges them.
    """

    model: Any
    icm: ICM

    def predict(self, X: Any) -> np.ndarray:
        """Return the classifier's predicted classes, with shape (queries,)."""
        return self.model.predict(X)

    def partial_fit(self, X: Any, truth: Any, *, groups: Any = None, ids: Any = None) -> Self:
        """Add cases to the memory as `ICM.partial_fit` does. The classifier does not change."""
        features, predicted, scores = _query(self.model, self.icm, X)
        self.icm.partial_fit(features, predicted, truth, scores, groups=groups, ids=ids)
        return self

    def vote(self, X: Any) -> Vote:
        """Return the `Vote` on the classifier's predictions for `X`."""
        return self.icm.vote(*_query(self.model, self.icm, X))

    def certainty(self, X: Any) -> np.ndarray:
        """Return the chance that each prediction is right, with shape (queries,)."""
        return self.vote(X).certainty

    def unfamiliar(self, X: Any) -> np.ndarray:
        """Return whether each query is far from every case, with shape (queries,)."""
        return self.vote(X).unfamiliar

    def explain(self, X: Any, *, n_differences: int = 3) -> list[Explanation]:
        """Return an `Explanation` for each query, as `ICM.explain` does."""
        found = self.icm.explain(*_query(self.model, self.icm, X), n_differences=n_differences)
        return [_in_own_units(self.model, self.icm, each) for each in found]


def _query(model: Any, icm: Any, X: Any) -> tuple[Any, np.ndarray, np.ndarray | None]:
    """Return the features, and the predictions and scores of `model`, that `icm` needs for `X`."""
    steps = _first_steps(model)
    features = _prepared(steps, X) if steps and _needs_preparing(icm, X) else X
    return _filled(features, icm), *_outputs(model, X)


def _in_own_units(model: Any, icm: Any, explanation: Explanation) -> Explanation:
    """Undo a pipeline's scaling in the features by which the cases differ from the query."""
    listed = [each for case in explanation.cases for each in case.differences]
    if not (listed and _first_steps(model) and _needs_preparing(icm, None)):
        return explanation
    rows, columns = np.arange(len(listed)), [icm.feature_names_in_.index(d.feature) for d in listed]
    table = np.zeros((2, len(listed), icm.n_features_in_))
    table[:, rows, columns] = np.transpose([(each.query, each.case) for each in listed])
    here, there = (_unscaled(_first_steps(model), part)[rows, columns].tolist() for part in table)
    restored = (
        Difference(_PREPARED + d.feature.removeprefix(_PREPARED).split("__")[-1], a, b, d.share)
        for d, a, b in zip(listed, here, there, strict=True)
    )
    cases = tuple(
        case._replace(differences=tuple(next(restored) for _ in case.differences))
        for case in explanation.cases
    )
    return replace(explanation, cases=cases)


def _first_steps(model: Any) -> Any:
    """Return the steps of a pipeline before its classifier, or None if there are none."""
    pipeline = getattr(model, "best_estimator_", model)
    return pipeline[:-1] if len(getattr(pipeline, "steps", ())) > 1 else None


def _unscaled(step: Any, table: np.ndarray) -> np.ndarray:
    """Undo the scalers that `step` ends with. Each of them works on one column at a time."""
    from sklearn.base import OneToOneFeatureMixin

    if hasattr(step, "steps"):
        for _, last in reversed(step.steps):
            table = _unscaled(last, table)
            if not isinstance(last, OneToOneFeatureMixin):
                break
    elif hasattr(step, "output_indices_"):  # a ColumnTransformer
        for name, part, _ in step.transformers_:
            if table[:, (columns := step.output_indices_[name])].size:
                table[:, columns] = _unscaled(part, table[:, columns])
    elif isinstance(step, OneToOneFeatureMixin) and _is_scaler(step):
        with warnings.catch_warnings(action="ignore"):  # It may miss its columns' names.
            table = np.asarray(step.inverse_transform(table))
    return table


def _is_scaler(step: Any) -> bool:
    return hasattr(step, "inverse_transform") and not hasattr(step, "categories_")


def _filled(X: Any, icm: Any) -> Any:
    """Return `X` with each NaN replaced by its feature's median, for a model that takes NaN."""
    fitted = hasattr(icm, "classes_")
    names = icm.feature_names_in_ if fitted else feature_names(X)
    features = as_features(X, names, icm.n_features_in_ if fitted else None, missing=True)
    if not np.isnan(features).any():
        return X
    known = icm.memory_.X if fitted and len(icm.memory_) else features
    filled = np.where(
        np.isnan(features), np.ma.median(np.ma.masked_invalid(known), 0).filled(0), features
    )
    if names is None:
        return filled
    import pandas as pd

    return pd.DataFrame(filled, columns=names)


def _needs_preparing(icm: Any, X: Any) -> bool:
    """Return whether `X` must go through the pipeline's first steps to become numbers.

    The first cases decide this for all later calls. Inputs that are numbers already are left
    as they are, because explanations are then in the user's own units.
    """
    if hasattr(icm, "classes_"):
        return (icm.feature_names_in_ or [""])[0].startswith(_PREPARED)
    try:
        as_features(X)
    except ValueError:
        return True
    return False


def _outputs(model: Any, X: Any) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the predictions, and scores from probabilities or else from decision values."""
    predicted = model.predict(X)
    if hasattr(model, "predict_proba"):
        return predicted, model.predict_proba(X)
    last = getattr(model, "best_estimator_", model)
    while hasattr(last, "steps"):
        last = last[-1]
    one_against_one = getattr(last, "decision_function_shape", None) == "ovo"
    if one_against_one or not hasattr(model, "decision_function"):
        return predicted, None
    from scipy.special import softmax

    margins = np.asarray(model.decision_function(X), float)
    if margins.ndim == 1:
        margins = np.column_stack([-margins / 2, margins / 2])
    return predicted, softmax(margins, axis=1)


def _prepared(steps: Any, X: Any) -> Any:
    """Return the data frame of numbers that a pipeline's first `steps` make of `X`."""
    import pandas as pd

    features = steps.transform(X)
    if hasattr(features, "toarray"):
        if features.shape[1] > _MOST_SPARSE_FEATURES:
            raise ValueError(
                f"The pipeline makes {features.shape[1]:,} sparse features, too many to measure "
                "distances on. Give ICM().fit a dense embedding, such as TruncatedSVD's."
            )
        features = features.toarray()
    try:
        names = steps.get_feature_names_out()
    except AttributeError:  # One of the steps does not name its output columns.
        names = [f"x{j}" for j in range(features.shape[1])]
    return pd.DataFrame(np.asarray(features), columns=[f"{_PREPARED}{name}" for name in names])

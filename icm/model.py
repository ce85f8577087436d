"""A fitted classifier joined to its certainty."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from icm.explanation import Explanation
from icm.inputs import as_features
from icm.vote import Vote

if TYPE_CHECKING:
    from icm.measure import ICM

_PREPARED = "prepared "  # starts the features' names, which is how a loaded ICM tells
_WIDEST_SPARSE = 2000  # columns that are still made dense


@dataclass(eq=False)
class CertainModel:
    """`ICM`'s calls with `predicted` and `scores` asked of `model`. See `ICM.from_model`."""

    model: Any
    icm: "ICM"

    def predict(self, X: Any) -> np.ndarray:
        return self.model.predict(X)

    def partial_fit(self, X: Any, truth: Any, *, groups: Any = None, ids: Any = None) -> Self:
        """Add outcomes to the memory. The model itself does not change."""
        features, predicted, scores = self._query(X)
        self.icm.partial_fit(features, predicted, truth, scores, groups=groups, ids=ids)
        return self

    def vote(self, X: Any) -> Vote:
        return self.icm.vote(*self._query(X))

    def certainty(self, X: Any) -> np.ndarray:
        return self.vote(X).certainty

    def unfamiliar(self, X: Any) -> np.ndarray:
        return self.vote(X).unfamiliar

    def explain(self, X: Any, *, n_differences: int = 3) -> list[Explanation]:
        return self.icm.explain(*self._query(X), n_differences=n_differences)

    def _query(self, X: Any) -> tuple[Any, np.ndarray, np.ndarray | None]:
        pipeline = getattr(self.model, "best_estimator_", self.model)
        prepare = len(getattr(pipeline, "steps", ())) > 1 and self._needs_preparing(X)
        return _prepared(pipeline[:-1], X) if prepare else X, *self._outputs(X)

    def _needs_preparing(self, X: Any) -> bool:
        """Settled by the first cases. Plain numbers stay as they are, so they explain better."""
        if hasattr(self.icm, "classes_"):
            return (self.icm.feature_names_in_ or [""])[0].startswith(_PREPARED)
        try:
            as_features(X)
        except ValueError:
            return True
        return False

    def _outputs(self, X: Any) -> tuple[np.ndarray, np.ndarray | None]:
        """Predictions, and scores from probabilities or else from decision values."""
        predicted = self.model.predict(X)
        if hasattr(self.model, "predict_proba"):
            return predicted, self.model.predict_proba(X)
        one_against_one = getattr(self.model, "decision_function_shape", None) == "ovo"
        if one_against_one or not hasattr(self.model, "decision_function"):
            return predicted, None
        margins = np.asarray(self.model.decision_function(X), float)
        if margins.ndim == 1:
            margins = np.column_stack([-margins / 2, margins / 2])
        odds = np.exp(margins - margins.max(axis=1, keepdims=True))
        return predicted, odds / odds.sum(axis=1, keepdims=True)


def _prepared(steps: Any, X: Any) -> Any:
    """The frame of numbers that the first `steps` of a pipeline make of text and missing values."""
    import pandas as pd

    features = steps.transform(X)
    if hasattr(features, "toarray"):
        if features.shape[1] > _WIDEST_SPARSE:
            raise ValueError(
                f"The pipeline makes {features.shape[1]:,} sparse features, too many to measure "
                "distances on. Give ICM().fit a dense embedding, such as TruncatedSVD's."
            )
        features = features.toarray()
    try:
        names = steps.get_feature_names_out()
    except AttributeError:  # a step does not name what it makes
        names = [f"x{j}" for j in range(features.shape[1])]
    return pd.DataFrame(np.asarray(features), columns=[f"{_PREPARED}{name}" for name in names])

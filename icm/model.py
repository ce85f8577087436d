"""A fitted classifier joined to its certainty."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from icm.explanation import Explanation
from icm.vote import Vote

if TYPE_CHECKING:
    from icm.measure import ICM


@dataclass(eq=False)
class CertainModel:
    """`ICM`'s calls with `predicted` and `scores` asked of `model`. See `ICM.from_model`."""

    model: Any
    icm: "ICM"

    def predict(self, X: Any) -> np.ndarray:
        return self.model.predict(X)

    def partial_fit(self, X: Any, truth: Any, *, groups: Any = None, ids: Any = None) -> Self:
        """Add outcomes to the memory. The model itself does not change."""
        predicted, scores = self._outputs(X)
        self.icm.partial_fit(X, predicted, truth, scores, groups=groups, ids=ids)
        return self

    def vote(self, X: Any) -> Vote:
        return self.icm.vote(X, *self._outputs(X))

    def certainty(self, X: Any) -> np.ndarray:
        return self.vote(X).certainty

    def unfamiliar(self, X: Any) -> np.ndarray:
        return self.vote(X).unfamiliar

    def explain(self, X: Any, *, n_differences: int = 3) -> list[Explanation]:
        return self.icm.explain(X, *self._outputs(X), n_differences=n_differences)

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

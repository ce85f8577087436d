"""A base class that follows scikit-learn's conventions for estimators.

It stands in for `BaseEstimator`, because importing scikit-learn takes about a second.
"""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from icm._validation import as_features, as_labels, check_comparable, encode, feature_names


@dataclass(eq=False)
class Estimator:
    """An estimator whose dataclass fields are its parameters. `sklearn.base.clone` can copy it."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters by name. `deep` is accepted for scikit-learn and has no effect."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **parameters: Any) -> Self:
        """Set parameters by name, and return this estimator. Call `fit` again afterwards."""
        known = self.get_params()
        for name, value in parameters.items():
            if name not in known:
                raise ValueError(f"{name} is not a parameter. Choose from {', '.join(known)}.")
            setattr(self, name, value)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=True))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} has no memory yet. Call fit first.")

    def _require(self, name: str, holds: bool | np.bool_, allowed: str) -> None:
        """Unless `holds`, raise a ValueError that says what the parameter `name` must be."""
        if not holds:
            raise ValueError(f"{name} must be {allowed}, not {getattr(self, name)!r}.")

    def _require_counts(self, *names: str) -> None:
        for name in names:
            value = getattr(self, name)
            self._require(
                name, isinstance(value, int | np.integer) and value > 0, "a whole number above 0"
            )

    def _first_features(self, X: Any) -> np.ndarray:
        """Check the `X` given to `fit`, and record its columns for later calls."""
        features = as_features(X)
        self.n_features_in_, self.feature_names_in_ = features.shape[1], feature_names(X)
        return features

    def _features(self, X: Any) -> np.ndarray:
        return as_features(X, self.feature_names_in_, self.n_features_in_)

    def _codes(self, predicted: Any, length: int) -> np.ndarray:
        """Return each prediction's index in `classes_`, or -1 for a class that was never seen."""
        called, classes = as_labels(predicted, "predicted", length), vars(self)["classes_"]
        codes = encode(called, classes.tolist())
        if (codes < 0).all():
            check_comparable(called, classes)
        return codes

    def _feature_weights(self, given: Any) -> np.ndarray | None:
        """Return a weight for each feature. Features that a mapping does not name get 1."""
        if given is None:
            return None
        if hasattr(given, "keys"):
            names, given = self.feature_names_in_ or [], {str(k): v for k, v in given.items()}
            if unknown := set(given) - set(names):
                raise ValueError(f"feature_weights names {sorted(unknown)}, which X does not have.")
            given = [given.get(name, 1.0) for name in names]
        weights = np.asarray(given, float)
        usable = np.isfinite(weights).all() and (weights >= 0).all() and weights.any()
        if weights.shape != (self.n_features_in_,) or not usable:
            raise ValueError(
                f"feature_weights must be {self.n_features_in_} numbers of 0 or more, not all 0."
            )
        return weights

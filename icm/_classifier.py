"""Ask a scikit-learn classifier or pipeline for what an ICM needs to know about its inputs."""

from typing import Any

import numpy as np

from icm._validation import as_features

# The names of features that a pipeline has prepared start with this. The names are saved, so a
# loaded ICM still shows whether its queries need preparing.
_PREPARED = "prepared "
_MOST_SPARSE_FEATURES = 2000  # Sparse features are made dense if there are at most this many.


def query(model: Any, icm: Any, X: Any) -> tuple[Any, np.ndarray, np.ndarray | None]:
    """Return the features, and the predictions and scores of `model`, that `icm` needs for `X`."""
    pipeline = getattr(model, "best_estimator_", model)
    prepare = len(getattr(pipeline, "steps", ())) > 1 and _needs_preparing(icm, X)
    return _prepared(pipeline[:-1], X) if prepare else X, *_outputs(model, X)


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
    one_against_one = getattr(model, "decision_function_shape", None) == "ovo"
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

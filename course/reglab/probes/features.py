"""Probes for 03-features."""

from collections.abc import Callable
from typing import Any

MISSING = "no such attribute"


def with_new_estimator(candidate: Callable[..., Any], /, **case: Any) -> Any:
    """Pass an unfitted `LinearRegression`, and then the case's arguments by position."""
    from sklearn.linear_model import LinearRegression

    return candidate(LinearRegression(), *case.values())


def fit_and_use(candidate: Callable[..., Any], /, X: Any, y: Any, X_new: Any, y_new: Any, **params: Any) -> Any:
    """Make a model, fit it to (X, y), and try it on other rows. The keys are worded to be quoted in a hint."""
    model = candidate(**params)
    returned = model.fit(X, y)
    return {
        "coef_": getattr(model, "coef_", MISSING),
        "intercept_": getattr(model, "intercept_", MISSING),
        "predict(X_new)": model.predict(X_new),
        "score(X_new, y_new)": model.score(X_new, y_new),
        "model.fit(X, y) is model": returned is model,
    }


def fit_and_predict(candidate: Callable[..., Any], /, X: Any, y: Any, X_new: Any, **params: Any) -> Any:
    """The weights and predictions alone, so that a slip in `score` is not charged a second time."""
    model = candidate(**params)
    model.fit(X, y)
    return {
        "coef_": getattr(model, "coef_", MISSING),
        "intercept_": getattr(model, "intercept_", MISSING),
        "predict(X_new)": model.predict(X_new),
    }

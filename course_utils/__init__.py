"""Data, reference models and `check` for the classification course."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that `check` or `submit` alone does not wait for scikit-learn.
_HOMES = {
    "KNN": "models",
    "LDA": "models",
    "LogisticRegression": "models",
    "NaiveBayes": "models",
    "PoissonRegression": "models",
    "QDA": "models",
    "check": "checking.check",
    "load_auto": "data",
    "load_bikeshare": "data",
    "load_biopsies": "data",
    "load_caravan": "data",
    "load_default": "data",
    "load_election": "data",
    "load_oj": "data",
    "load_smarket": "data",
    "load_weekly": "data",
    "load_workers": "data",
    "own_rng": "own_data",
    "own_sample": "own_data",
    "own_seed": "own_data",
    "ready": "checking.waiting",
    "submit": "handin",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'course_utils' has no attribute {name!r}")
    return getattr(import_module(f"course_utils.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

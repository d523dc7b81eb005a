"""Searching an estimator's parameters with Optuna, on speaker-disjoint folds."""

from .search import OptunaSearch, Tuned, tune
from .spaces import default_space

__all__ = ["OptunaSearch", "Tuned", "default_space", "tune"]

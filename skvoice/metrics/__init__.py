"""Scores for detection, grading and classifiers that may abstain.

Sensitivity and its kin are for the disordered class, whatever the labels' alphabetical order. A
prediction that is none of the classes is an abstention, and counts as wrong except in
:func:`decided_accuracy`.
"""

from .decisions import (
    abstention_cost,
    coverage,
    decided_accuracy,
    f1,
    kappa,
    quadratic_kappa,
    risk_coverage_curve,
    sensitivity,
    specificity,
    uar,
)
from .labels import disordered_label, grade_positions
from .ranking import equal_error_rate, equal_error_threshold
from .scorers import abstention_scorer

__all__ = [
    "abstention_cost",
    "abstention_scorer",
    "coverage",
    "decided_accuracy",
    "disordered_label",
    "equal_error_rate",
    "equal_error_threshold",
    "f1",
    "grade_positions",
    "kappa",
    "quadratic_kappa",
    "risk_coverage_curve",
    "sensitivity",
    "specificity",
    "uar",
]

"""From a log-likelihood per class to decisions and probabilities, one pair of classes at a time.

Thresholds, slopes and floors are matrices of shape (n_classes, n_classes). Entry ``[i, j]``
belongs to the log-likelihood ratio of class i over class j.
"""

from itertools import combinations

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_expit, logit, softmax

from ..dsp.arrays import Array
from ..metrics import equal_error_threshold

_LOG_SLOPES = (np.log(0.01), np.log(100))


def calibrate_pairs(scores: Array, codes: Array) -> tuple[Array, Array, Array]:
    """Thresholds, slopes and floors from held-out ``scores``, shape (n, n_classes).

    A score is NaN where its class was not in training. A pair that lacks scores from either of
    its classes keeps the threshold 0 and the slope 1.
    """
    n_classes = scores.shape[1]
    thresholds, slopes = np.zeros((n_classes, n_classes)), np.ones((n_classes, n_classes))
    for i, j in combinations(range(n_classes), 2):
        ratios = scores[:, i] - scores[:, j]
        known = np.isfinite(ratios) & np.isin(codes, (i, j))
        ratios, is_first = ratios[known], codes[known] == i
        if is_first.any() and not is_first.all():
            threshold = equal_error_threshold(is_first, ratios)
            thresholds[i, j], thresholds[j, i] = threshold, -threshold
            slopes[i, j] = slopes[j, i] = _slope(np.arcsinh(ratios - threshold), is_first)
    # Laplace's rule: n recordings cannot show that an error is rarer than 1 in n + 2.
    counts = np.bincount(codes, minlength=n_classes)
    return thresholds, slopes, 1 / (np.add.outer(counts, counts) + 2)


def coupled_probabilities(scores: Array, thresholds: Array, slopes: Array, floors: Array) -> Array:
    """Class probabilities, highest for the class that passes its threshold against all others.

    Each class is weighted by its worst odds against another, at most 1. That recovers the
    probabilities exactly when the pairs are consistent. If no class wins all its pairs, the one
    with the mildest defeat leads.
    """
    # Likelihood ratios have heavy tails, which arcsinh draws in without moving the threshold.
    margins = np.arcsinh(scores[:, :, None] - scores[:, None, :] - thresholds)
    wins = floors + (1 - 2 * floors) * expit(slopes * margins)
    return softmax(logit(wins).min(axis=2), axis=1)


def _slope(margins: Array, is_first: Array) -> float:
    """Platt's fit, with both classes weighted alike and the midpoint held at margin 0."""
    sizes = np.where(is_first, is_first.sum(), (~is_first).sum())
    agreement = np.where(is_first, margins, -margins)
    doubt = 1 / (sizes + 2)

    def loss(log_slope: float) -> float:
        odds = np.exp(log_slope) * agreement
        return -np.sum(((1 - doubt) * log_expit(odds) + doubt * log_expit(-odds)) / sizes)

    return float(np.exp(minimize_scalar(loss, bounds=_LOG_SLOPES, method="bounded").x))

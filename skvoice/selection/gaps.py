"""Filling gaps for the selectors whose criteria need a whole table."""

import numpy as np

from ..dsp.arrays import Array, finite_median


def median_filled(X: Array) -> Array:
    """A copy with each NaN replaced by its column's median, or by 0 if the column has no value."""
    filled, gaps = X.copy(), np.isnan(X)
    for column in np.flatnonzero(gaps.any(axis=0)):
        filled[gaps[:, column], column] = np.nan_to_num(finite_median(X[:, column]))
    return filled

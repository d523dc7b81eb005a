"""Small operations that many measures use. Each works along the last axis."""

from typing import Any

import numpy as np
import numpy.typing as npt
import soxr

Array = npt.NDArray[Any]


def ratio(numerator: npt.ArrayLike, denominator: npt.ArrayLike) -> Array:
    """The quotient, NaN where the denominator is zero."""
    return np.divide(numerator, np.where(np.equal(denominator, 0), np.nan, denominator))


def floored(values: Array, floor: float) -> Array:
    """Clip at ``floor`` times the maximum before a logarithm; all zeros become NaN."""
    peak = values.max(axis=-1, keepdims=True)
    return np.maximum(values, np.where(peak > 0, floor * peak, np.nan))


def zscore(values: Array) -> Array:
    """Mean 0 and population standard deviation 1; zeros for a constant."""
    centred = values - values.mean(axis=-1, keepdims=True)
    spread = np.sqrt(np.mean(centred**2, axis=-1, keepdims=True))
    return centred / np.where(spread > 0, spread, 1)


def fit_line(x: Array, y: Array) -> tuple[Array, Array]:
    """Slope and intercept of the least-squares line of each row of ``y`` on the vector ``x``."""
    centred = x - x.mean()
    slope = ratio(y @ centred, centred @ centred)
    return slope, y.mean(axis=-1) - slope * x.mean()


def wrap(phase: Array) -> Array:
    """Map angles to (-pi, pi]."""
    return phase - 2 * np.pi * np.ceil(phase / (2 * np.pi) - 0.5)


def finite_median(values: Array) -> float:
    """Median of the finite values, NaN if there is none."""
    finite = values[np.isfinite(values)]
    return float(np.median(finite)) if finite.size else np.nan


def nearest(times: Array, onto: Array) -> Array:
    """For each of ``onto``, the index of the nearest of the ascending, non-empty ``times``."""
    return np.searchsorted((times[1:] + times[:-1]) / 2, onto)


def resample(samples: Array, rate: float, target_rate: float) -> Array:
    """Band-limited resampling of a mono signal."""
    return samples if rate == target_rate else soxr.resample(samples, rate, target_rate)

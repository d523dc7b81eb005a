"""Where a frame's spectrum lies, and how it differs from the frame before.

Spectra are one-sided, along the last axis.
"""

import numpy as np

from .arrays import Array, ratio


def median_frequency(powers: Array, rate: float) -> Array:
    """The frequency in Hz that halves the power, with each bin's power spread over its width."""
    cumulative = np.cumsum(powers, axis=-1)
    half = cumulative[..., -1:] / 2
    crossing = np.argmax(cumulative >= half, axis=-1, keepdims=True)
    surplus = np.take_along_axis(cumulative, crossing, -1) - half
    place = crossing + 0.5 - ratio(surplus, np.take_along_axis(powers, crossing, -1))
    return np.clip(place[..., 0] / (powers.shape[-1] - 1), 0, 1) * rate / 2


def spectral_flux(magnitudes: Array, previous: Array) -> Array:
    """Squared distance between the magnitude spectra, each scaled to unit norm: 0 to 2."""
    now, before = (
        each * ratio(1, np.sqrt(np.vecdot(each, each)))[..., None]
        for each in (np.asarray(magnitudes, np.float64), np.asarray(previous, np.float64))
    )
    now -= before
    return np.vecdot(now, now)


def magnitude_distance(magnitudes: Array, previous: Array) -> Array:
    """Sum of the absolute differences over the sum of both spectra: 0 to 1."""
    difference = np.abs(np.subtract(magnitudes, previous, dtype=np.float64)).sum(axis=-1)
    return ratio(difference, magnitudes.sum(axis=-1) + previous.sum(axis=-1))


def phase_distance(spectra: Array, previous: Array) -> Array:
    """Mean absolute phase difference of complex spectra, in radians: 0 to pi."""
    return np.abs(np.angle(spectra * previous.conj())).mean(axis=-1)

"""Glottal cycles and harmonicity, by Praat's algorithms."""

from typing import Any

import numpy as np
from parselmouth.praat import call

from .arrays import Array
from .pitch import Pitch


def mark_cycles(pitch: Pitch) -> Any:
    """Praat's PointProcess of cycles by waveform matching, or ``None`` without a pitch."""
    if pitch.praat is None:
        return None
    return call([pitch.sound, pitch.praat], "To PointProcess (cc)")


def cycle_times(cycles: Any) -> Array:
    """The marks of a PointProcess in seconds."""
    if cycles is None or not call(cycles, "Get number of points"):
        return np.empty(0)
    return np.array(call(cycles, "To Matrix").values[0])


def harmonicity(pitch: Pitch, step: float = 0.01) -> tuple[Array, Array]:
    """Times and Praat's cross-correlation HNR in dB, NaN where unvoiced."""
    floor = pitch.range[0]
    if pitch.praat is None:
        return pitch.times, pitch.f0
    result = pitch.sound.to_harmonicity_cc(step, floor, 0.1, 1.0)
    return result.xs(), np.where(result.values[0] == -200, np.nan, result.values[0])

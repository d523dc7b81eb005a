"""Formants by Praat's Burg method."""

import numpy as np
import parselmouth
from parselmouth.praat import call

from .arrays import Array
from .framing import SHORT, Grid
from .phonation import table_values


def burg_formants(
    samples: Array, rate: float, *, ceiling: float = 5500, n_formants: float = 5, grid: Grid = SHORT
) -> tuple[Array, Array]:
    """Times, and F1, F2, F3, B1, B2, B3 in Hz with shape (n_frames, 6); NaN where not found."""
    sound = parselmouth.Sound(samples, rate)
    # Praat's Gaussian window is twice its effective length, and it aborts on a shorter sound.
    if sound.duration <= 2 * grid.duration + 2 / ceiling:
        return np.empty(0), np.empty((0, 6))
    formant = sound.to_formant_burg(grid.hop, n_formants, ceiling, grid.duration, 50)
    table = table_values(call(call(formant, "Down to FormantTier"), "Down to TableOfReal", 1, 1))
    found = np.zeros((len(table), 6))
    found[:, : table.shape[1] - 1] = table[:, 1:7]
    found[found == 0] = np.nan
    return table[:, 0], found[:, [0, 2, 4, 1, 3, 5]]

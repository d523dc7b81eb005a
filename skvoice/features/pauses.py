"""Which frames keep clear of digital silence, whose edges would pass for modulation."""

import numpy as np

from ..dsp.arrays import Array
from ..dsp.framing import Grid
from .voice import Voice

# Longer than any pitch period, so that the zeros between synthetic pulses are no pause.
_PAUSE = Grid(0.025, 0.001)


def clear_of_pauses(voice: Voice, grid: Grid) -> Array:
    """Which frames overlap no digital silence of 25 ms or more."""
    pauses = voice.times(_PAUSE)[voice.silent(_PAUSE)]
    times, reach = voice.times(grid), (grid.duration + _PAUSE.duration) / 2
    return np.searchsorted(pauses, times - reach, "right") == np.searchsorted(pauses, times + reach)


def sounding_throughout(voice: Voice, grid: Grid) -> Array:
    """Which frames are clear of pauses and, however short, not silent themselves."""
    return clear_of_pauses(voice, grid) & ~voice.silent(grid)

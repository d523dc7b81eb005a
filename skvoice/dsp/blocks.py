"""Fixed blocks of frames, over which a measure is averaged so that it does not track duration."""

import numpy as np

from .arrays import Array


def runs(flags: Array) -> Array:
    """First and one-past-last index of each run of true flags, shape (runs, 2)."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def block_indices(usable: Array, length: int, hop: int) -> Array:
    """The frames of each whole block within a run of ``usable`` ones, shape (blocks, length).

    If no run is long enough, blocks shrink to the longest.
    """
    spans = runs(usable)
    if not len(spans):
        return np.empty((0, length), np.intp)
    length = min(length, np.diff(spans).max())
    starts = np.concatenate([np.arange(start, stop - length + 1, hop) for start, stop in spans])
    return starts[:, None] + np.arange(length)

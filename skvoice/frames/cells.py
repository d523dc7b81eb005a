"""The frame format: an object array with a row per recording and a DataFrame in each cell."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..dsp.arrays import Array


def as_cells(tables: Sequence[pd.DataFrame]) -> Array:
    """Pack one table of frames per recording into an array of shape (n_recordings, 1)."""
    cells = np.empty((len(tables), 1), dtype=object)
    for row, table in enumerate(tables):
        cells[row, 0] = table
    return cells

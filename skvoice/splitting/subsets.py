"""Splits of only some of the rows."""

from collections.abc import Iterable

import numpy as np

from ..dsp.arrays import Array
from .folds import Split


def splits_within(rows: Array, splits: Iterable[Split]) -> list[Split]:
    """The splits cut down to some rows, which keeps them speaker-disjoint.

    Positions still count all the rows. A split that loses a whole side is left out.
    """
    cut = [(np.intersect1d(train, rows), np.intersect1d(test, rows)) for train, test in splits]
    return [(train, test) for train, test in cut if train.size and test.size]

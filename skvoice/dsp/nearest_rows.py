"""Nearest neighbours in a table, for many choices of one more column at once."""

from collections.abc import Sequence

import numpy as np

from .arrays import Array
from .compiling import compiled


def nearest_rows(train: Array, test: Array, chosen: Sequence[int], extra: Sequence[int]) -> Array:
    """For each test row, its nearest training row under ``chosen`` plus each of ``extra``.

    Distances are Euclidean over those columns, and the first row wins a tie. Returns positions in
    ``train``, shape (n_test, len(extra)). The chosen columns' share of each distance is computed
    once for all the extra ones.
    """
    return _nearest_rows(
        *(
            np.ascontiguousarray(table[:, list(columns)], dtype=np.float64)
            for columns in (chosen, extra)
            for table in (train, test)
        )
    )


@compiled
def _nearest_rows(train: Array, test: Array, train_extra: Array, test_extra: Array) -> Array:
    n_extra = train_extra.shape[1]
    nearest = np.zeros((len(test), n_extra), np.int64)
    least = np.empty(n_extra)
    for i in range(len(test)):
        for k in range(n_extra):
            least[k] = np.inf
        for j in range(len(train)):
            shared = 0.0
            for k in range(train.shape[1]):
                shared += (test[i, k] - train[j, k]) ** 2
            for k in range(n_extra):
                distance = shared + (test_extra[i, k] - train_extra[j, k]) ** 2
                closer = distance < least[k]
                nearest[i, k] = j if closer else nearest[i, k]
                least[k] = distance if closer else least[k]
    return nearest

"""What one column of a table, or two together, tell about its labels."""

import numpy as np
import numpy.typing as npt
from scipy.stats import rankdata

from .arrays import Array
from .compiling import compiled


def quantile_bins(table: npt.ArrayLike, n_bins: int) -> Array:
    """Number each column's values by equally full bins; shape (n_columns, n_rows).

    Equal values share a bin, and NaN has the extra bin ``n_bins``.
    """
    columns = np.asarray(table, dtype=np.float64).T
    gaps = np.isnan(columns)
    ranks = rankdata(np.where(gaps, np.inf, columns), axis=1)
    counts = np.maximum((~gaps).sum(axis=1, keepdims=True), 1)
    return np.where(gaps, n_bins, (ranks - 0.5) * n_bins // counts).astype(np.uint8, order="C")


def joint_information(first: npt.ArrayLike, others: npt.ArrayLike, labels: npt.ArrayLike) -> Array:
    """I(first, other; labels) in bits, for each row of ``others``, shape (n_others, n).

    All three hold codes from 0 up, the first two below 256. Each entropy has Miller's correction,
    (occupied cells - 1) / 2n, so that a pair does not gain by merely filling more cells. A
    constant ``first`` gives the mutual information of each other column alone.
    """
    first, others = (np.require(codes, np.uint8, ["C", "W"]) for codes in (first, others))
    labels = np.require(labels, np.uint16, ["C", "W"])
    if others.ndim != 2 or not first.shape == labels.shape == others.shape[1:]:
        raise ValueError("first and labels must have shape (n,), and others (n_others, n).")
    n = len(labels)
    counts = np.arange(1, n + 1)
    # What a cell with so many rows adds to an entropy.
    terms = np.append(0, (0.5 - counts * np.log(counts / n)) / n)
    sizes = int(first.max()) + 1, int(others.max(initial=0)) + 1, int(labels.max()) + 1
    conditional = _conditional_entropies(first, others, labels, np.zeros(sizes, np.int64), terms)
    return (terms[np.bincount(labels)].sum() - 0.5 / n - conditional) / np.log(2)


@compiled
def _conditional_entropies(
    first: Array, others: Array, labels: Array, cells: Array, terms: Array
) -> Array:
    entropies = np.zeros(len(others))
    for other in range(len(others)):
        for i in range(len(labels)):
            cells[first[i], others[other, i], labels[i]] += 1
        for a in range(cells.shape[0]):
            for b in range(cells.shape[1]):
                total = 0
                for label in range(cells.shape[2]):
                    entropies[other] += terms[cells[a, b, label]]
                    total += cells[a, b, label]
                    cells[a, b, label] = 0
                entropies[other] -= terms[total]
    return entropies

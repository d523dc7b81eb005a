"""Slow, literal versions of the nonlinear measures, and maps whose invariants are known."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import zscore


def henon(n=2000):
    x = [0.1, 0.1]
    for _ in range(n + 100):
        x.append(1 - 1.4 * x[-1] ** 2 + 0.3 * x[-2])
    return np.array(x[-n:])


def logistic(n=2000):
    x = [0.123]
    for _ in range(n + 100):
        x.append(4 * x[-1] * (1 - x[-1]))
    return np.array(x[-n:])


def embed(x, dimension, delay):
    return np.lib.stride_tricks.sliding_window_view(x, (dimension - 1) * delay + 1)[:, ::delay]


def pair_distances(vectors, apart, metric):
    distances = cdist(vectors, vectors, metric)[np.triu_indices(len(vectors), apart)]
    return np.sort(distances[distances >= 1e-9])


def kernel_weights(vectors, kernel, r):
    d = cdist(vectors, vectors, "chebyshev" if kernel == "heaviside" else "euclidean")
    u = d / r
    c = np.minimum(u, 1)
    return {
        "heaviside": lambda: 1.0 * (u <= 1),
        "gaussian": lambda: np.exp(-(u**2) / 10),
        "exponential": lambda: np.exp(-d / (2 * r**2)),
        "laplacian": lambda: np.exp(-u),
        "circular": lambda: 2 / np.pi * (np.arccos(c) - c * np.sqrt(1 - c**2)),
        "spherical": lambda: 1 - 1.5 * c + 0.5 * c**3,
        "cauchy": lambda: (u < 1) / (1 + d**2 / r),
        "triangular": lambda: 1 - c,
    }[kernel]()


def literal_kernel_entropies(frame, kernel, dimension=2, delay=1, radius=0.2):
    short, long = (
        kernel_weights(embed(zscore(frame), m, delay), kernel, radius)
        for m in (dimension, dimension + 1)
    )
    approximate = np.log(short.mean(axis=1)).mean() - np.log(long.mean(axis=1)).mean()
    others = ~np.eye(len(long), dtype=bool)
    return approximate, np.log(short[: len(long), : len(long)][others].sum() / long[others].sum())

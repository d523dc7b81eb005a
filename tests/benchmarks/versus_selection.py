"""Rank tests of every column against SciPy's."""

import numpy as np
import scipy.stats

from skvoice import MannWhitneySelector

from .timing import Comparison, cpu_seconds


def comparisons():
    random = np.random.default_rng(0)
    X = random.standard_normal((330, 28000))
    for name, test, n_classes in (
        ("Mann–Whitney", "mannwhitneyu", 2),
        ("Kruskal–Wallis", "kruskal", 4),
    ):
        y = random.integers(n_classes, size=len(X))
        samples = [X[y == each] for each in range(n_classes)]
        yield Comparison(
            f"{name} selection, 330 × 28000",
            cpu_seconds(lambda y=y: MannWhitneySelector().fit(X, y)),
            "SciPy",
            cpu_seconds(lambda test=test, samples=samples: getattr(scipy.stats, test)(*samples)),
            3 if n_classes == 2 else 2,
        )

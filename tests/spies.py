"""Estimators that watch what they are given."""

import os
import uuid
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from skvoice.features.base import Family
from skvoice.features.measures import Measure


class LeakSpy(ClassifierMixin, BaseEstimator):
    """Reads the speaker from column 0, and notes each prediction: did it know the speaker?"""

    knew = []

    def __init__(self, level=0):
        self.level = level

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.heard_ = set(np.asarray(X)[:, 0])
        self.n_features_in_ = np.shape(X)[1]
        self.coef_ = np.arange(self.n_features_in_, 0, -1.0)  # Elimination keeps column 0.
        return self

    def predict_proba(self, X):
        speakers = np.asarray(X)[:, 0]
        LeakSpy.knew.append(not self.heard_.isdisjoint(speakers))
        chance = 0.1 + 0.8 * (speakers * 0.618 % 1)
        return np.column_stack([chance, 1 - chance])

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def speaker_table(n_speakers=40, takes=3):
    """Rows that show their speaker, sorted by class, so that all folds' labels look alike."""
    speakers = np.repeat(np.arange(n_speakers), takes)
    X = np.column_stack([speakers, speakers]).astype(float)
    return X, (speakers >= n_speakers // 2).astype(int), speakers


@dataclass(kw_only=True, eq=False, repr=False)
class Counted(Family):
    """One cheap measure. Each extraction, in any process, leaves a file in the folder ``log``."""

    MEASURES = (
        Measure("roughness", "Share of power in the differences", level="recording", source=""),
    )

    log: str = ""
    lag: int = 1

    def _compute(self, name, voice):
        if self.log:
            Path(self.log, f"{os.getpid()}-{uuid.uuid4().hex}").touch()
        return np.log(np.var(voice.samples[self.lag :] - voice.samples[: -self.lag]))


def extractions(log):
    return len(list(Path(log).iterdir()))

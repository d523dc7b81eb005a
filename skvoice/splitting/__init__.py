"""Splits that keep each speaker on one side, at any depth of an estimator."""

from .binding import resolve_cv
from .folds import SpeakerKFold
from .nesting import fit_with_speakers

__all__ = ["SpeakerKFold", "fit_with_speakers", "resolve_cv"]

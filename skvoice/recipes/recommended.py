"""The recommended detector and grader."""

from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from ..features.combined import VoiceFeatures


def detector() -> Pipeline:
    """Healthy against disordered, from one sustained vowel per row."""
    return make_pipeline(
        VoiceFeatures(),
        SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True),
        StandardScaler(),
        LogisticRegression(C=0.1, class_weight="balanced"),
    )


def grader() -> Pipeline:
    """An ordered grade, from one sustained vowel per row."""
    return detector()

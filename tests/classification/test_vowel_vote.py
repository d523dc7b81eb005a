import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from skvoice import PhonationFeatures, VowelVoteClassifier
from skvoice.classification.guard import RequireMeasures

from ..signals import RATE, vowel, whisper

NAN = np.nan


class Echo(ClassifierMixin, BaseEstimator):
    """Its input is its score."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X):
        return np.asarray(X, dtype=float)[:, 0]


@pytest.fixture(scope="module")
def vote():
    y = np.arange(10) % 2
    return VowelVoteClassifier(Echo()).fit((2 * y - 1)[:, None] + [0, 10, 20], y)


def test_each_vowel_has_its_own_threshold(vote):
    assert_allclose(vote.thresholds_, [0, 10, 20])


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([0.1, 10.1, -1e9], 1),
        ([-0.1, 9.9, 1e9], 0),
        ([NAN, NAN, 21], 1),
        ([2, 9, NAN], 1),
        ([1, 8, NAN], 0),
    ],
)
def test_the_majority_decides_and_the_mean_settles_a_tie(vote, scores, expected):
    assert vote.predict([scores])[0] == vote.predict_proba([scores]).argmax() == expected


def test_a_row_without_a_vote_gets_no_class(vote):
    with pytest.raises(ValueError, match="all NaN, at positions 1"):
        vote.predict([[1, 1, 1], [NAN] * 3])


def test_thresholds_equalise_the_errors_of_unbalanced_classes():
    y = np.arange(2000) % 10 == 0
    X = np.random.default_rng(0).normal(2 * y)[:, None]
    predicted = VowelVoteClassifier(LogisticRegression()).fit(X, y).predict(X)
    assert np.mean(predicted[y]) == pytest.approx(np.mean(~predicted[~y]), abs=0.02)


def test_thresholds_come_from_other_speakers():
    held_out = []

    class Spy(KNeighborsClassifier):
        def predict_proba(self, X):
            held_out.append(self.kneighbors(X)[0].min())
            return super().predict_proba(X)

    speakers = np.arange(40) // 2
    VowelVoteClassifier(Spy(1)).fit(speakers[:, None], speakers % 2, groups=speakers)
    assert len(held_out) == 5 and min(held_out) > 0


def test_a_column_that_lacks_a_class_does_not_vote():
    X = pd.DataFrame({"a": [-1, -2, 1, 2], "i": [5, 6, NAN, NAN]})
    with pytest.warns(UserWarning, match=r"\['i'\] lack a class"):
        model = VowelVoteClassifier(LogisticRegression()).fit(X, [0, 0, 1, 1])
    assert np.isnan(model.vowel_scores(X)[:, 1]).all()


def test_missing_and_unmeasurable_recordings_do_not_vote():
    voices = [(vowel(snr, seconds=0.3, seed=snr), RATE) for snr in (40, 39, 38, 10, 11, 12)]
    X = pd.DataFrame({"speaker": list("uvwxyz"), "a": voices, "i": [None, *voices[1:]]})
    features = PhonationFeatures(measures=["hnr"], statistics=["mean"])
    per_vowel = make_pipeline(features, RequireMeasures(), LogisticRegression())
    model = VowelVoteClassifier(per_vowel, columns=["a", "i"]).fit(X, [0, 0, 0, 1, 1, 1])
    new = pd.DataFrame({"i": ["", voices[4]], "a": [voices[0], (whisper(0.3), RATE)]})
    assert np.isnan(model.vowel_scores(new)).tolist() == [[False, True], [True, False]]
    assert model.predict(new).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("X", "message"),
    [(["a.wav", "b.wav"], "vowel_table"), (pd.DataFrame({"e": [0, 1]}), "no column 'a'")],
)
def test_other_shapes_are_explained(X, message):
    with pytest.raises(ValueError, match=message):
        VowelVoteClassifier(Echo(), columns=["a"]).fit(X, [0, 1])

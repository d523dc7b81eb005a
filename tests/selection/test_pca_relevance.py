import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skvoice import PCARelevanceSelector, SpeakerKFold

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(200, 4)) @ RANDOM.normal(size=(4, 10)) + 0.3 * RANDOM.normal(size=(200, 10))


def literal_relevance(table):
    values, vectors = np.linalg.eigh(np.corrcoef(table.T))
    values, vectors = values[::-1], vectors[:, ::-1]
    leading = np.argmax(np.cumsum(values) >= 0.95 * values.sum()) + 1
    return sum(np.abs(values[j] * vectors[:, j]) for j in range(leading))


def test_relevance_is_the_formula_in_any_units():
    selector = PCARelevanceSelector().fit(X * np.logspace(-6, 6, 10) + 3)
    assert_allclose(selector.relevance_, literal_relevance(X), rtol=1e-6)


def test_only_a_column_that_resembles_a_more_relevant_one_is_dropped():
    selector = PCARelevanceSelector().fit(X)
    kept, relevance = selector.get_support(), selector.relevance_
    resembles = np.abs(np.corrcoef(X.T)) > 0.8
    is_shadowed = (resembles & kept & (relevance > relevance[:, None])).any(axis=1)
    assert 1 < kept.sum() < 10
    assert_array_equal(kept, ~is_shadowed)


def test_k_keeps_the_most_relevant_survivors():
    assert_array_equal(
        PCARelevanceSelector(2).fit(X).order_, PCARelevanceSelector().fit(X).order_[:2]
    )


def test_constant_and_empty_columns_are_dropped_and_gaps_pass_through():
    table = np.column_stack([np.full(200, 0.1), np.full(200, np.nan), X[:, 0]])
    table[0, 2] = np.nan
    assert_array_equal(PCARelevanceSelector().fit_transform(table), table[:, 2:])


@pytest.mark.parametrize("y", [None, np.arange(200) // 100])
def test_folds_are_combined_by_their_mean_relevance(y):
    speakers, cv = np.arange(200) // 4, SpeakerKFold(4)
    selector = PCARelevanceSelector(combine_folds=True, cv=cv).fit(X, y, speakers)
    each = [literal_relevance(X[train]) for train, _ in cv.split(X, y, speakers)]
    assert_allclose(selector.relevance_, np.mean(each, axis=0))

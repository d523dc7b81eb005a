import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import check_estimator

from skvoice import (
    FloatingSelector,
    GMMGradeClassifier,
    GreyZoneClassifier,
    JointInformationSelector,
    PCARelevanceSelector,
    VowelVoteClassifier,
)
from skvoice.classification.distances import DistanceCoordinates


@pytest.mark.parametrize(
    "estimator",
    [
        GMMGradeClassifier(),
        GreyZoneClassifier(recording_margin=0),
        VowelVoteClassifier(LogisticRegression(), cv=2),
        DistanceCoordinates(),
        JointInformationSelector(),
        PCARelevanceSelector(),
        FloatingSelector(),
    ],
    ids=repr,
)
def test_scikit_learn_s_checks(estimator):
    check_estimator(estimator, on_skip=None)


def test_an_open_grey_zone_fails_only_for_abstaining():
    reason = "It wants predict to be the most probable class on every row, so never unknown."
    results = check_estimator(
        GreyZoneClassifier(),
        expected_failed_checks={"check_classifiers_train": reason},
        on_skip=None,
    )
    assert {r["check_name"] for r in results if r["status"] == "xfail"} == {
        "check_classifiers_train"
    }

import pickle

import numpy as np
import pytest
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline as sampling_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_selection import RFECV, SequentialFeatureSelector
from sklearn.linear_model import LogisticRegressionCV, RidgeClassifierCV
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    HalvingGridSearchCV,
    KFold,
    RandomizedSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline, make_union

import skvoice
from skvoice import GreyZoneClassifier as GreyZone
from skvoice import SpeakerKFold, evaluate
from skvoice.splitting import fit_with_speakers
from tests.spies import LeakSpy, speaker_table


def search(estimator=None, cv=2, **grid):
    estimator = LeakSpy() if estimator is None else estimator
    return GridSearchCV(estimator, grid, cv=cv, error_score="raise")


def selector():
    return RFECV(LeakSpy(), cv=2)


def slot():
    return Pipeline([("model", DummyClassifier())])


REACHED = {
    "default search": lambda: search(cv=None, level=[0, 1]),
    "group splitter": lambda: search(cv=GroupKFold(2)),
    "our splitter": lambda: search(cv=SpeakerKFold(2)),
    "random search": lambda: RandomizedSearchCV(LeakSpy(), {"level": [0, 1]}, n_iter=2, cv=2),
    "halving": lambda: HalvingGridSearchCV(
        LeakSpy(), {"level": [0, 1]}, cv=2, min_resources=40, return_train_score=False
    ),
    "stack": lambda: StackingClassifier([("spy", LeakSpy())], cv=2),
    "calibration": lambda: CalibratedClassifierCV(LeakSpy(), cv=2),
    "threshold": lambda: TunedThresholdClassifierCV(LeakSpy(), cv=2, thresholds=3),
    "threshold on a share": lambda: TunedThresholdClassifierCV(LeakSpy(), cv=0.3, thresholds=3),
    "elimination": selector,
    "sequential": lambda: make_pipeline(
        SequentialFeatureSelector(LeakSpy(), n_features_to_select=1, cv=2), LeakSpy()
    ),
    "floating": lambda: make_pipeline(
        skvoice.FloatingSelector(estimator=LeakSpy(), k=1, cv=2), LeakSpy()
    ),
    "union": lambda: make_pipeline(make_union(selector(), selector()), LeakSpy()),
    "columns": lambda: make_pipeline(make_column_transformer((selector(), [0, 1])), LeakSpy()),
    "voting": lambda: VotingClassifier([("a", search()), ("b", LeakSpy())]),
    "one against the rest": lambda: OneVsRestClassifier(search()),
    "vowel vote": lambda: skvoice.VowelVoteClassifier(search(), cv=2),
    "grey zone": lambda: skvoice.GreyZoneClassifier(search(), target_accuracy=0.6, cv=2),
    "optuna": lambda: skvoice.OptunaSearch(search(), {"estimator__level": [0]}, n_trials=1, cv=2),
    "three searches": lambda: search(search(search())),
    "search of a stack of searches": lambda: search(StackingClassifier([("a", search())], cv=2)),
    "calibrated search": lambda: CalibratedClassifierCV(search(), cv=2),
    "in a grid": lambda: search(slot(), model=[LeakSpy(), search()]),
    "in a grid of grids": lambda: search(slot(), model=[search(slot(), model=[search()])]),
    "cv in a grid": lambda: search(CalibratedClassifierCV(search()), cv=2).set_params(
        param_grid={"cv": [2, 3], "estimator__cv": [2, 3]}
    ),
    "estimator in a grid": lambda: search(CalibratedClassifierCV(cv=2)).set_params(
        param_grid={"estimator": [search()]}
    ),
    "sampler inside": lambda: search(sampling_pipeline(RandomOverSampler(), LeakSpy())),
    "oversampled": lambda: search(sampling_pipeline(RandomOverSampler(), search())),
    "undersampled": lambda: sampling_pipeline(RandomUnderSampler(), search()),
    "undersampled in optuna": lambda: skvoice.OptunaSearch(
        sampling_pipeline(RandomUnderSampler(), search()),
        {"gridsearchcv__estimator__level": [0]},
        n_trials=1,
    ),
}


@pytest.mark.filterwarnings("ignore:.*target_accuracy")
@pytest.mark.parametrize("name", REACHED)
def test_no_nested_split_shares_a_speaker(name):
    X, y, speakers = speaker_table()
    if "sampled" in name:
        X, y, speakers = X[15:], y[15:], speakers[15:]
    estimator = REACHED[name]()
    LeakSpy.knew.clear()
    model = fit_with_speakers(estimator, X, y, [f"person {each}" for each in speakers])
    assert LeakSpy.knew and not any(LeakSpy.knew)

    assert repr(model) == repr(estimator) or "sampled" in name
    saved = pickle.dumps(model)
    assert b"person" not in saved and b"BoundSplitter" not in saved
    assert len(pickle.loads(saved).predict(X)) == len(X)


def test_the_spy_sees_the_leak_of_a_plain_search():
    X, y, _ = speaker_table()
    LeakSpy.knew.clear()
    search(cv=3).fit(X, y)
    assert any(LeakSpy.knew)


def test_evaluate_reaches_nested_splits_and_its_models_can_be_refitted():
    X, y, speakers = speaker_table()
    LeakSpy.knew.clear()
    result = evaluate(search(search()), X, y, speakers=speakers, cv=2)
    assert LeakSpy.knew and not any(LeakSpy.knew)
    assert clone(result.estimators[0].best_estimator_).fit(X[50:70], y[50:70]).cv == 2


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore:The scoring")
@pytest.mark.parametrize("kind", [LogisticRegressionCV, RidgeClassifierCV])
def test_models_with_their_own_validation_are_reached(kind):
    sizes = []

    def scoring(model, X, y):
        sizes.extend(np.unique(X[:, 0], return_counts=True)[1])
        return 0.0

    X, y, speakers = speaker_table(22)
    fit_with_speakers(kind(scoring=scoring), X, y, speakers)
    assert set(sizes) == {3}


class TakesGroups(LeakSpy):
    def fit(self, X, y, groups=None):
        self.groups_ = groups
        return super().fit(X, y)


def test_a_step_that_only_takes_groups_gets_them():
    X, y, speakers = speaker_table()
    model = fit_with_speakers(make_pipeline("passthrough", TakesGroups()), X, y, speakers)
    assert model[-1].groups_.tolist() == speakers.tolist()


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (sampling_pipeline(SMOTE(), search()), "GridSearchCV.*SMOTE"),
        (search(sampling_pipeline("passthrough", search()), passthrough=[SMOTE()]), "SMOTE"),
        (
            search(
                sampling_pipeline(RandomOverSampler(), search()),
                randomoversampler__random_state=[1, 2],
            ),
            "RandomOverSampler",
        ),
        (search(sampling_pipeline(RandomUnderSampler(), search())), "GridSearchCV.*RandomUnder"),
        (sampling_pipeline(SMOTE(), GreyZone(target_accuracy=0.9)), "GreyZone.*SMOTE"),
        (sampling_pipeline(SMOTE(), GreyZone(search())), "GridSearchCV.*SMOTE"),
        (
            search(
                sampling_pipeline(SMOTE(), GreyZone()), greyzoneclassifier__target_accuracy=[0.9]
            ),
            "GreyZone.*SMOTE",
        ),
        (
            sampling_pipeline(SMOTE(), skvoice.PCARelevanceSelector(combine_folds=True), LeakSpy()),
            "PCARelevanceSelector.*SMOTE",
        ),
        (BaggingClassifier(search()), "GridSearchCV.*BaggingClassifier"),
        (HalvingGridSearchCV(search(), {}), "GridSearchCV.*HalvingGridSearchCV"),
        (search(cv=KFold(3, shuffle=True, random_state=0)), "GridSearchCV puts speaker"),
        (search(cv=[([0, 1], [500])]), "GridSearchCV names rows beyond"),
        (search(TakesGroups()), "TakesGroups"),
    ],
)
def test_a_step_that_speakers_cannot_reach_is_refused_by_name(estimator, message):
    X, y, speakers = speaker_table()
    with pytest.raises(ValueError, match=message):
        evaluate(estimator, X, y, speakers=speakers)


@pytest.mark.parametrize(
    "estimator",
    [
        sampling_pipeline(SMOTE(), GreyZone()),
        sampling_pipeline(SMOTE(), skvoice.PCARelevanceSelector(), GreyZone()),
        search(sampling_pipeline(RandomUnderSampler(), GreyZone())),
    ],
)
def test_a_step_that_will_not_use_its_cv_needs_no_speakers(estimator):
    speakers = np.arange(90) // 3
    y = (speakers >= 10).astype(int)
    X = np.random.default_rng(0).normal(3 * y[:, None], size=(90, 2))
    assert evaluate(estimator, X, y, speakers=speakers, cv=2).scores.value["auc"] > 0.95


class Shuffles(LeakSpy):
    def __init__(self, estimator, cv=2):
        self.estimator, self.cv = estimator, cv

    def fit(self, X, y):
        order = np.argsort(X[:, 0] * 0.618 % 1)
        return clone(self.estimator).fit(X[order], y[order])


def test_rows_that_are_shuffled_unseen_are_refused_at_the_split():
    with pytest.raises(ValueError, match="Speakers cannot reach GridSearchCV"):
        fit_with_speakers(Shuffles(search()), *speaker_table())

"""A plain Optuna objective, for a search that `skvoice.tune` does not cover.

python examples/optuna_objective.py svd/manifest.csv
"""

import numpy as np
import optuna
from protocols import argument_parser, detection_corpus, random_splits
from sklearn.impute import SimpleImputer
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from skvoice import KernelEntropy, MannWhitneySelector, SpeakerKFold


def model_of(trial):
    # Each radius is extracted once; the cache serves all later trials and folds.
    radius = trial.suggest_categorical("radius", [0.1, 0.2, 0.3])
    return make_pipeline(
        KernelEntropy(radius=radius, segment=1.0),
        MannWhitneySelector(alpha=1, k=trial.suggest_int("k", 2, 64, log=True)),
        SimpleImputer(strategy="median", add_indicator=True),
        StandardScaler(),
        SVC(C=trial.suggest_float("C", 0.01, 100, log=True), class_weight="balanced"),
    )


def main(arguments=None):
    parser = argument_parser(__doc__, repeats=1)
    parser.add_argument("--trials", type=int, default=30, help="default: %(default)s")
    options = parser.parse_args(arguments)
    corpus = detection_corpus(options)
    # The best of many trials flatters itself, so a quarter of the speakers stay out of the search.
    searched, held_out = (corpus.iloc[rows] for rows in random_splits(corpus, 1, 0.25)[0])

    def objective(trial):
        scores = cross_val_score(
            model_of(trial),
            searched.path,
            searched.label,
            groups=searched.speaker,
            cv=SpeakerKFold(3, n_repeats=options.repeats),
            scoring="roc_auc",
            n_jobs=options.jobs,
        )
        return np.mean(scores)

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(objective, n_trials=options.trials)
    model = model_of(study.best_trial).fit(searched.path, searched.label)
    auc = get_scorer("roc_auc")(model, held_out.path, held_out.label)
    print(f"Best of {options.trials} trials: {study.best_params}, AUC {study.best_value:.3f}")
    print(f"On {held_out.speaker.nunique()} speakers outside the search: AUC {auc:.3f}")
    return study, auc


if __name__ == "__main__":
    main()

"""SMOTE inside the folds, on an imbalanced corpus: VOICED's folder, or any manifest.

python examples/smote.py voiced
"""

from pathlib import Path

from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline
from protocols import argument_parser, detection_corpus, intervals, show
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler

from skvoice import SpeakerKFold, VoiceFeatures, evaluate
from skvoice.datasets import load_voiced


def search(sampler=None, class_weight=None):
    """The sampler is a step inside the search, so no synthetic row is ever a validation row."""
    features = VoiceFeatures(["PhonationFeatures", "KernelEntropy"], analysis_rate=8000, segment=2)
    steps = [
        ("features", features),
        ("impute", SimpleImputer(strategy="median", add_indicator=True)),
        ("scale", StandardScaler()),
        ("balance", sampler or "passthrough"),
        ("classify", LogisticRegression(class_weight=class_weight, max_iter=1000)),
    ]
    grid = {"classify__C": [0.01, 0.1, 1]}
    return GridSearchCV(Pipeline(steps), grid, scoring="roc_auc", cv=3)


def main(arguments=None):
    parser = argument_parser(__doc__, repeats=3)
    parser.add_argument("--neighbours", type=int, default=5, help="default: %(default)s")
    options = parser.parse_args(arguments)
    source = Path(options.manifests[0])
    if source.is_dir() and any(source.rglob("voice*.hea")):
        corpus = load_voiced(source).sample(frac=1, random_state=0)[: options.speakers]
    else:
        corpus = detection_corpus(options)
    models = {
        "none": search(),
        "SMOTE": search(SMOTE(k_neighbors=options.neighbours)),
        "class weights": search(class_weight="balanced"),
    }

    rows, cv = [], SpeakerKFold(5, n_repeats=options.repeats)
    for name, model in models.items():
        result = evaluate(
            model, corpus.path, corpus.label, speakers=corpus.speaker, cv=cv, n_jobs=options.jobs
        )
        scores = intervals(result, "sensitivity", "specificity", "uar", "auc")
        rows.append({"balancing": name} | scores)
    return show(result.summary(), rows)


if __name__ == "__main__":
    main()

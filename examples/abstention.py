"""Grey zones on a table of features: the default margin, and one chosen for a target accuracy.

python examples/abstention.py svd/manifest.csv
"""

from protocols import argument_parser, detection_corpus, intervals, show
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from skvoice import (
    GreyZoneClassifier,
    KernelEntropy,
    MannWhitneySelector,
    SpeakerKFold,
    VoiceFeatures,
    evaluate,
    recipes,
)


def entropy_search(margin):
    model = make_pipeline(
        KernelEntropy(), MannWhitneySelector(), GreyZoneClassifier(recording_margin=margin)
    )
    return GridSearchCV(model, {"mannwhitneyselector__alpha": [0.001, 0.05]}, cv=3)


def main(arguments=None):
    parser = argument_parser(__doc__, repeats=3)
    parser.add_argument("--accuracy", type=float, default=0.95, help="default: %(default)s")
    options = parser.parse_args(arguments)
    corpus = detection_corpus(options)
    target = GreyZoneClassifier(target_accuracy=options.accuracy)
    models = {
        ("kernel entropies", "none"): entropy_search(0),
        ("kernel entropies", "0.2"): entropy_search(0.2),
        ("kernel entropies", f"for {options.accuracy}"): make_pipeline(
            KernelEntropy(), MannWhitneySelector(), target
        ),
        ("default preset", f"for {options.accuracy}"): make_pipeline(VoiceFeatures(), target),
        ("recipes.detector", f"for {options.accuracy}"): GreyZoneClassifier(
            recipes.detector(), target_accuracy=options.accuracy
        ),
    }

    rows, cv = [], SpeakerKFold(5, n_repeats=options.repeats)
    for (features, margin), model in models.items():
        result = evaluate(
            model, corpus.path, corpus.label, speakers=corpus.speaker, cv=cv, n_jobs=options.jobs
        )
        rows.append(
            {"features": features, "margin": margin}
            | intervals(result, "coverage", "decided_accuracy")
        )
    return show("Scores (95 % interval over speakers)", rows)


if __name__ == "__main__":
    main()

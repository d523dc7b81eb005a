"""The protocol of Orozco-Arroyave et al. 2016: ten folds, ten times, by feature set and selector.

    python examples/orozco.py svd_hypernasal/manifest.csv

Give a manifest for each utterance, or one with a vowel column. Selection and the SVM's search
happen inside each fold. The last row is the paper's baseline, the group-delay ratio.
"""

from itertools import product

from protocols import argument_parser, by_vowel, detection_corpus, intervals, show
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from skvoice import NasalityFeatures, SpeakerKFold, evaluate, recipes
from skvoice.recipes.steps import standardising


def group_delay_baseline(utterances):
    ratio = NasalityFeatures(measures=["mgd_nasal_ratio"], on_error="nan")
    ratios = make_column_transformer(*((ratio, [name]) for name in utterances))
    return make_pipeline(ratios, *standardising(), LogisticRegression(class_weight="balanced"))


def main(arguments=None):
    parser = argument_parser(__doc__, repeats=10, several=True)
    sets, selectors = ["classical", "nonlinear", "both"], ["none", "pca", "floating"]
    parser.add_argument("--features", nargs="+", choices=sets, default=sets)
    parser.add_argument("--selectors", nargs="+", choices=selectors, default=selectors)
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--combine-folds", action="store_true", help="as the paper does; slower")
    options = parser.parse_args(arguments)
    table, utterances = by_vowel(detection_corpus(options))

    models = {
        (features, selector): recipes.orozco(
            utterances,
            features,
            None if selector == "none" else selector,
            combine_folds=options.combine_folds,
            on_error="nan",
        )
        for features, selector in product(options.features, options.selectors)
    }
    models["group delay", "none"] = group_delay_baseline(utterances)

    rows, cv = [], SpeakerKFold(options.folds, n_repeats=options.repeats)
    for (features, selector), model in models.items():
        result = evaluate(
            model,
            table[utterances],
            table.label,
            speakers=table.speaker,
            cv=cv,
            n_jobs=options.jobs,
        )
        rows.append(
            {"features": features, "selector": selector}
            | intervals(result, "accuracy", "sensitivity", "specificity", "auc")
        )
    return show("Scores (95 % interval over speakers)", rows)


if __name__ == "__main__":
    main()

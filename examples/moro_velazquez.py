"""The protocol of Moro-Velázquez et al. 2015: grades G and R, modulation against MFCC.

    python examples/moro_velazquez.py pvqd/manifest.csv

The manifest has the columns G and R. If it also has G_mean and R_mean, the raters' means, the
study is repeated on the voices whose mean is a whole number, in place of the paper's subsets on
which all the raters agreed.
"""

from protocols import argument_parser, intervals, read_corpus, show

from skvoice import SpeakerKFold, evaluate, recipes
from skvoice.datasets.study import labelled


def main(arguments=None):
    parser = argument_parser(__doc__, repeats=3, target=False)
    kinds = ["modulation", "mfcc"]
    parser.add_argument("--traits", nargs="+", choices=["G", "R"], default=["G", "R"])
    parser.add_argument("--features", nargs="+", choices=kinds, default=kinds)
    parser.add_argument("--folds", type=int, default=5, help="the paper has one per speaker")
    parser.add_argument("--adapt", action="store_true", help="adapt from a background mixture")
    options = parser.parse_args(arguments)

    rows = []
    for trait in options.traits:
        corpus, grades = labelled(read_corpus(options), trait)
        subsets = {"all": corpus}
        if f"{trait}_mean" in corpus:
            subsets["whole mean"] = corpus[corpus[f"{trait}_mean"] % 1 == 0]
        for subset, voices in subsets.items():
            for features in options.features:
                model = recipes.moro_velazquez(trait, features)
                result = evaluate(
                    model.set_params(gmmgradeclassifier__adapt=options.adapt),
                    voices.path,
                    grades[voices.index],
                    speakers=voices.speaker,
                    cv=SpeakerKFold(options.folds, n_repeats=options.repeats),
                    n_jobs=options.jobs,
                )
                rows.append(
                    {"trait": trait, "voices": subset, "n": len(voices), "features": features}
                    | intervals(result, "accuracy", "kappa", "quadratic_kappa")
                )
    return show("Scores (95 % interval over speakers)", rows)


if __name__ == "__main__":
    main()

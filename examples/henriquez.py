"""The protocol of Henríquez et al. 2009: twenty 70/30 splits, each measure alone and all six.

    python examples/henriquez.py pvqd/manifest.csv pvqd_i/manifest.csv

Give a manifest for each vowel, or one with a vowel column. A speaker may lack some vowels.
"""

from protocols import argument_parser, by_vowel, detection_corpus, intervals, random_splits, show

from skvoice import evaluate, recipes
from skvoice.recipes.henriquez_2009 import MEASURES


def main(arguments=None):
    parser = argument_parser(__doc__, repeats=20, several=True)
    parser.add_argument("--alone", nargs="*", choices=MEASURES, default=MEASURES)
    parser.add_argument("--hidden", type=int, default=60, help="hidden units")
    parser.add_argument("--margin", type=float, default=0.1, help="share dropped at each end")
    options = parser.parse_args(arguments)
    table, vowels = by_vowel(detection_corpus(options))

    def study(columns, measures, *metrics):
        rows = table.dropna(subset=columns, how="all")
        result = evaluate(
            recipes.henriquez(
                columns, measures=measures, n_hidden=options.hidden, margin=options.margin
            ),
            rows[columns],
            rows.label,
            speakers=rows.speaker,
            cv=random_splits(rows, options.repeats, 0.3),
            n_jobs=options.jobs,
        )
        return intervals(result, *metrics)

    choices = {name: [name] for name in options.alone} | {"all six": MEASURES}
    rates = [
        {"measures": name} | {vowel: study([vowel], measures, "eer")["eer"] for vowel in vowels}
        for name, measures in choices.items()
    ]
    vote = study(vowels, MEASURES, "accuracy", "sensitivity", "specificity", "eer")
    return (
        show("Equal error rate of each vowel (95 % interval over speakers)", rates),
        show("The vote, on all six measures", [vote]),
    )


if __name__ == "__main__":
    main()

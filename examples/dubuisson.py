"""The protocol of Dubuisson, Drugman and Dutoit: ten 70/30 splits, with and without grey zones.

    python examples/dubuisson.py svd/manifest.csv

"accuracy" counts an abstention as an error; the paper's figure is "decided_accuracy".
"""

from collections import Counter

from protocols import argument_parser, detection_corpus, intervals, random_splits, show

from skvoice import evaluate, recipes


def main(arguments=None):
    options = argument_parser(__doc__, repeats=10).parse_args(arguments)
    corpus = detection_corpus(options)
    splits = random_splits(corpus, options.repeats, 0.3)

    rows = []
    for margin in (0.0, 0.2):
        model = recipes.dubuisson(frame_margin=margin, recording_margin=margin)
        result = evaluate(
            model,
            corpus.path,
            corpus.label,
            speakers=corpus.speaker,
            cv=splits,
            n_jobs=options.jobs,
        )
        rows.append(
            {"margins": margin} | intervals(result, "accuracy", "coverage", "decided_accuracy")
        )
    pairs = Counter(" and ".join(fitted["framewise"].columns_out_) for fitted in result.estimators)
    show("Selected", [{"pair": pair, "splits": count} for pair, count in pairs.most_common()])
    return show("Scores (95 % interval over speakers)", rows)


if __name__ == "__main__":
    main()

"""How well AVQI and ABI follow clinicians' grades.

    python examples/quality_indices.py pvqd/manifest.csv pvqd_speech/manifest.csv

One manifest lists sustained vowels with their grades, the other running speech, each with one
recording per speaker. The indices are published formulas, so nothing is fitted here.
"""

import argparse

import pandas as pd
import scipy.stats

from skvoice import VoiceQualityIndices
from skvoice.datasets import load_manifest


def rank_correlation(index, grade):
    """Spearman's rho over the speakers who have both, and its 95 % bootstrap interval."""
    known = index.notna() & grade.notna()
    pair = index[known].to_numpy(), grade[known].to_numpy()

    def rho(x, y):
        return scipy.stats.spearmanr(x, y).statistic

    interval = scipy.stats.bootstrap(
        pair, rho, paired=True, n_resamples=1000, method="percentile", rng=0
    ).confidence_interval
    return {"speakers": known.sum(), "rho": rho(*pair), "low": interval.low, "high": interval.high}


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("vowels", help="manifest of sustained vowels, with the grades")
    parser.add_argument("speech", help="manifest of running speech")
    parser.add_argument("--grade", default="G_mean", help="column with the overall grade")
    parser.add_argument("--breathiness", default="B_mean", help="column with the breathiness")
    parser.add_argument("--speakers", type=int, help="use only the first so many")
    parser.add_argument("--jobs", type=int, help="recordings analysed at once")
    parser.add_argument("--cache", default="memory", help="folder that keeps the indices")
    options = parser.parse_args(arguments)

    vowels = load_manifest(options.vowels).rename(columns={"path": "vowel_path"})
    speech = load_manifest(options.speech)[["speaker", "path"]]
    corpus = vowels.merge(speech, on="speaker", validate="one_to_one")[: options.speakers]
    grades = {"avqi_v2": options.grade, "avqi_v3": options.grade, "abi": options.breathiness}
    if missing := set(grades.values()) - set(corpus):
        parser.error(f"{options.vowels} has no column {', '.join(sorted(missing))}")

    family = VoiceQualityIndices(on_error="nan", n_jobs=options.jobs, cache=options.cache)
    indices = family.set_output(transform="pandas").transform(corpus[["vowel_path", "path"]])
    rows = [
        {"index": name, "grade": grade, **rank_correlation(indices[name], corpus[grade])}
        for name, grade in grades.items()
    ]
    table = pd.DataFrame(rows).set_index("index")
    print(f"{len(corpus)} speakers have both recordings.\n{table.round(2).to_string()}")
    return table


if __name__ == "__main__":
    main()

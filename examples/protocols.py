"""What the papers' examples share: their arguments, splits and tables."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedShuffleSplit

from skvoice.datasets import load_manifest, vowel_table
from skvoice.datasets.study import check_speakers, labelled


def argument_parser(description, *, repeats, several=False, target=True):
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("manifests", nargs="+" if several else 1, metavar="manifest")
    if target:
        parser.add_argument(
            "--target", help="column of labels; a grade counts from 1 as a disorder"
        )
    parser.add_argument("--repeats", type=int, default=repeats, help="default: %(default)s")
    parser.add_argument("--speakers", type=int, help="use only so many, drawn at random")
    parser.add_argument("--jobs", type=int, help="processes to use")
    return parser


def read_corpus(options):
    """The manifests as one. Without a vowel column, a manifest's folder names its vowel."""
    manifests = [load_manifest(path) for path in options.manifests]
    for path, manifest in zip(options.manifests, manifests, strict=True):
        if "vowel" not in manifest:
            manifest["vowel"] = Path(path).resolve().parent.name
    corpus = pd.concat(manifests, ignore_index=True)
    check_speakers(corpus)
    drawn = corpus.speaker.drop_duplicates().sample(frac=1, random_state=0)[: options.speakers]
    return corpus[corpus.speaker.isin(drawn)].reset_index(drop=True)


def detection_corpus(options):
    """The labelled rows, with two classes in the column ``label``."""
    corpus, y = labelled(read_corpus(options), options.target)
    if pd.api.types.is_numeric_dtype(y):
        y = np.where(y >= 1, "pathological", "healthy")
    if len(set(y)) != 2:
        raise SystemExit(f"Two classes are needed, not {sorted(set(y))}; choose a --target.")
    return corpus.assign(label=y)


def by_vowel(corpus):
    """A row for each take of each speaker, and the names of its columns of recordings."""
    takes = corpus.assign(take=corpus.groupby(["speaker", "vowel"]).cumcount())
    return vowel_table(takes, per=["speaker", "take"]), list(corpus.vowel.unique())


def random_splits(corpus, repeats, test_share):
    """Splits that hold out a share of each class's speakers, with all of their rows."""
    speakers = corpus.drop_duplicates("speaker")
    splitter = StratifiedShuffleSplit(repeats, test_size=test_share, random_state=0)
    held_out = [
        corpus.speaker.isin(speakers.speaker.iloc[test])
        for _, test in splitter.split(speakers, speakers.label)
    ]
    return [(np.flatnonzero(~rows), np.flatnonzero(rows)) for rows in held_out]


def intervals(result, *metrics):
    """Some scores of ``evaluate`` as text, each with its 95 % interval."""
    scores = result.scores.reindex(metrics).dropna(how="all")
    return {name: "{:.2f} ({:.2f} to {:.2f})".format(*row) for name, row in scores.iterrows()}


def show(title, rows):
    """Print rows, given as dictionaries, under a title."""
    table = pd.DataFrame(rows).fillna("")
    print(f"\n{title}\n{table.to_string(index=False)}", flush=True)
    return table

"""How far the clinical measures lie from the ``praat`` program's, and CPPS from Praat 6.1's.

    python -m tests.benchmarks.praat_agreement VOWEL_MANIFEST SPEECH_MANIFEST [EVERY]

It takes every seventh speaker unless told otherwise, since the scripts are slow.
"""

import sys

import pandas as pd

from skvoice import ClinicalFeatures, VoiceQualityIndices
from skvoice.datasets import load_manifest
from tests.features.praat import in_praat


def measured(family, row):
    return family.set_output(transform="pandas").transform([row]).iloc[0]


def differences(vowel, speech):
    new, old = (
        measured(ClinicalFeatures(trim=False, praat_version=version), vowel)
        for version in ("6.3", "6.1")
    )
    indices = measured(VoiceQualityIndices(measures="all"), (vowel, speech))
    expected = pd.concat([in_praat("clinical", vowel), in_praat("indices", vowel, speech, 1)])
    found = pd.concat([new, indices])[expected.index]
    return {**(found - expected), "cpps, 6.3 less 6.1": new.cpps - old.cpps}


def main(vowels, speech, every=7):
    corpus = load_manifest(vowels).merge(load_manifest(speech), on="speaker")[:: int(every)]
    table = pd.DataFrame(map(differences, corpus.path_x, corpus.path_y))
    print(table.agg(["count", "min", "median", "max"]).T.to_string(float_format="{:.2g}".format))


if __name__ == "__main__":
    main(*sys.argv[1:])

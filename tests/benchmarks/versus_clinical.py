"""The clinical families against a Praat script of the same steps, run by Parselmouth."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import parselmouth
import soundfile
from parselmouth.praat import call

from skvoice import ClinicalFeatures, VoiceQualityIndices, VowelSpace
from tests.benchmarks.timing import Comparison, cpu_seconds
from tests.features.praat import in_parselmouth
from tests.signals import noise, vowel

RATE = 44100
# Where the work is Praat's on both sides, the wrapping may add 15 %.
WRAPPED = 1 / 1.15


def corner_formants(paths):
    for path in paths:
        sound = parselmouth.Sound(str(path))
        sound.to_pitch(None, 75, 600)
        formants = sound.to_formant_burg(0.01, 5, 5500, 0.025, 50)
        for number in (1, 2):
            call(formants, "Get quantile", number, 0, 0, "hertz", 0.5)


def comparisons():
    with tempfile.TemporaryDirectory() as folder:
        steady, speech, *corners = (Path(folder, f"{name}.wav") for name in "vsaiu")
        for seed, path in enumerate([steady, *corners]):
            soundfile.write(path, 0.1 * vowel(25, 140, 3, seed=seed, rate=RATE), RATE)
        parts = [vowel(25, f0, 0.5, rate=RATE) for f0 in (120, 170, 140, 110)]
        pause = 0.01 * noise(0.25, rate=RATE)
        soundfile.write(speech, 0.1 * np.concatenate([np.r_[each, pause] for each in parts]), RATE)

        pair, script = (steady, speech), partial(in_parselmouth, "indices", steady, speech)
        clinical = partial(in_parselmouth, "clinical", steady)
        for work, family, row, peer in [
            ("CPPS, slope and tilt", ClinicalFeatures(), steady, clinical),
            ("AVQI", VoiceQualityIndices(measures="avqi_v3"), pair, partial(script, 0)),
            ("AVQI and ABI", VoiceQualityIndices(), pair, partial(script, 1)),
            ("Vowel space", VowelSpace(), corners, partial(corner_formants, corners)),
        ]:
            ours = cpu_seconds(partial(family.set_params(cache=None).transform, [row]))
            yield Comparison(work, ours, "Parselmouth", cpu_seconds(peer, warm=False), WRAPPED)

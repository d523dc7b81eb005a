"""What Praat itself computes may take at most 1.15 times a bare Parselmouth script."""

import tempfile

import numpy as np
import parselmouth
from parselmouth.praat import call

from skvoice import FormantFeatures, PhonationFeatures
from skvoice.datasets import make_voices
from tests.benchmarks.timing import Comparison, cpu_seconds

LIMITS = (0, 0, 0.0001, 0.02, 1.3)


def summarised(values):
    return values.mean(), values.std(), np.percentile(values, [25, 50, 75])


def phonation_script(path):
    sound = parselmouth.Sound(path)
    pitch = sound.to_pitch()
    cycles = call([sound, pitch], "To PointProcess (cc)")
    for kind in ("local", "local, absolute", "rap", "ppq5", "ddp"):
        call(cycles, f"Get jitter ({kind})", *LIMITS)
    for kind in ("local", "local_dB", "apq3", "apq5", "apq11", "dda"):
        call([sound, cycles], f"Get shimmer ({kind})", *LIMITS, 1.6)
    summarised(pitch.selected_array["frequency"])
    summarised(sound.to_harmonicity_cc().values[0])


def formant_script(path):
    sound = parselmouth.Sound(path)
    pitch, formant = sound.to_pitch(), sound.to_formant_burg(0.01)
    voiced = pitch.xs()[pitch.selected_array["frequency"] > 0]
    for get in (formant.get_value_at_time, formant.get_bandwidth_at_time):
        for number in (1, 2, 3):
            summarised(np.array([get(number, time) for time in voiced]))


def comparisons():
    with tempfile.TemporaryDirectory() as folder:
        paths = list(make_voices(10, duration=3, folder=folder, random_state=5).path)
        for kind, script in (
            (PhonationFeatures, phonation_script),
            (FormantFeatures, formant_script),
        ):
            ours = cpu_seconds(lambda kind=kind: kind(cache=None).transform(paths))
            theirs = cpu_seconds(lambda script=script: [script(path) for path in paths])
            yield Comparison(f"`{kind.__name__}`", ours, "a Parselmouth script", theirs, 1 / 1.15)

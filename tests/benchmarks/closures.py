"""Glottal closures found in the sound, against those of a simultaneous electroglottogram (EGG).

    python -m tests.benchmarks.closures MANIFEST

The manifest has the columns path, egg and label. The reference uses nothing of skvoice's
analysis, and one microphone delay serves all recordings.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.signal

from skvoice import GlottalFeatures, load_audio

DELAY_SECONDS = 0.0008
LEAST_PERIODICITY = 0.5


def egg_cycles(egg):
    """Start, closure and end of each cycle in seconds; none if the EGG shows no vibration.

    A closure is a peak in the growth of the contact. Its cycle reaches halfway to each neighbour.
    """
    band = scipy.signal.butter(2, (60, 2000), "bandpass", fs=egg.rate, output="sos")
    contact = scipy.signal.sosfiltfilt(band, egg.samples)
    correlation = scipy.signal.correlate(contact, contact)[len(contact) - 1 :]
    lags, _ = scipy.signal.find_peaks(correlation[: round(egg.rate / 60)])
    lags = lags[correlation[lags] > LEAST_PERIODICITY * correlation[0]]
    if not len(lags):
        return np.empty((3, 0))
    period = lags[correlation[lags] > 0.8 * correlation[lags].max()][0]
    growth = np.gradient(contact)
    height = 0.25 * np.percentile(growth, 99)
    peaks, _ = scipy.signal.find_peaks(growth, height, distance=0.7 * period)
    before, closure, after = peaks[:-2], peaks[1:-1], peaks[2:]
    unbroken = np.maximum(closure - before, after - closure) < 1.5 * period
    return (
        np.array([(before + closure) / 2, closure, (closure + after) / 2])[:, unbroken] / egg.rate
    )


def score(path, egg_path):
    """How many EGG cycles hold one, no and several closures, and how many are on time."""
    starts, closures, ends = egg_cycles(load_audio(egg_path)) + DELAY_SECONDS
    # A recording without cycles has one placeholder row, at time 0.
    found = GlottalFeatures(measures="gq_open", output="frames").transform([path])[0, 0].index
    first = found.searchsorted(starts)
    counts = found.searchsorted(ends) - first
    errors = found.to_numpy()[first[counts == 1]] - closures[counts == 1]
    return {
        "recordings": int(len(closures) > 0),
        "cycles": len(closures),
        "one": np.sum(counts == 1),
        "none": np.sum(counts == 0),
        "several": np.sum(counts > 1),
        "within 0.5 ms": np.sum(abs(errors) <= 0.0005),
    }


def rates(manifest):
    """For each label: usable recordings, cycles, and the share of cycles with each outcome."""
    folder, corpus = Path(manifest).parent, pd.read_csv(manifest)
    scores = [score(folder / row.path, folder / row.egg) for row in corpus.itertuples()]
    totals = pd.DataFrame(scores).groupby(corpus.label).sum()
    return totals.iloc[:, :2].join(totals.iloc[:, 2:].div(totals.cycles, axis=0))


if __name__ == "__main__":
    print(rates(sys.argv[1]).round(4).to_string())

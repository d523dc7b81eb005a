"""A small synthetic corpus on disk, in which disordered voices are noisier."""

import numpy as np
import pandas as pd
import soundfile

from tests.signals import RATE, vowel


def write_corpus(folder, n_speakers=12, takes=2):
    folder.mkdir(exist_ok=True)
    rows = []
    for index in range(n_speakers * takes):
        speaker = index // takes
        path = folder / f"{index}.wav"
        samples = vowel(35 - 25 * (speaker % 2) + index % 5, 100 + 3 * index, 0.2, seed=2 * index)
        soundfile.write(path, 0.8 * samples / np.abs(samples).max(), RATE)
        rows.append((str(path), f"s{speaker}", ["normal", "dysphonia"][speaker % 2]))
    return pd.DataFrame(rows, columns=["path", "speaker", "label"])

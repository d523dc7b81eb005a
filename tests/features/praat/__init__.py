"""Running the scripts of this folder, in the ``praat`` program or in Parselmouth's Praat."""

import shutil
import subprocess
import warnings
from pathlib import Path

import pandas as pd
import parselmouth
import pytest

needs_praat = pytest.mark.skipif(not shutil.which("praat"), reason="praat is not on PATH")


def in_praat(script, *arguments):
    command = ["praat", "--run", "--no-pref-files", "--utf8", _path(script), *map(str, arguments)]
    return _values(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def in_parselmouth(script, *arguments):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", parselmouth.PraatWarning)
        _, text = parselmouth.praat.run_file(
            _path(script), *map(str, arguments), capture_output=True
        )
    return _values(text)


def _path(script):
    return str(Path(__file__).with_name(f"{script}.praat"))


def _values(text):
    lines = text.replace("--undefined--", "nan").splitlines()
    return pd.Series({name: float(value) for name, value in map(str.split, lines)})

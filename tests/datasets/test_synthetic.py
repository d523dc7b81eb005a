import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from skvoice import PhonationFeatures, load_audio
from skvoice.datasets import load_manifest, make_voices

STEADY = {"jitter": 0, "shimmer": 0, "tremor": 0, "hnr": 60}


def measured(voices):
    family = PhonationFeatures(
        measures=["f0", "jitter_local", "shimmer_local", "hnr"], statistics=["mean"]
    )
    return family.set_output(transform="pandas").transform(voices.recording)


@pytest.mark.parametrize(
    ("truth", "values", "column", "tolerance"),
    [
        ("f0", [60, 120, 400], "f0__mean", 0.005),
        ("jitter", [0.3, 1, 2], "jitter_local", 0.1),
        ("shimmer", [2, 5, 10], "shimmer_local", 0.1),
        ("hnr", [10, 20, 30], "hnr__mean", 0.05),
    ],
)
def test_praat_recovers_the_truth(truth, values, column, tolerance):
    voices = make_voices(3, vowels=["a", "i", "u"], **STEADY | {"f0": 130, truth: values})
    ratios = measured(voices)[column] / voices[truth]
    # Praat matches whole cycles, and the long ringing of /u/ makes it average adjacent ones.
    ringing = (voices.vowel == "u") & (truth == "jitter")
    np.testing.assert_allclose(ratios[~ringing], 1, rtol=tolerance)
    assert ratios[ringing].between(0.8, 1).all()


def test_tremor_is_a_modulation_of_the_stated_depth():
    voices = make_voices(1, duration=2, **STEADY | {"f0": 200, "tremor": 4})
    family = PhonationFeatures(measures=["f0"], statistics=["std"])
    assert family.transform(voices.recording)[0, 0] == pytest.approx(8 / np.sqrt(2), rel=0.1)


def test_nasality_lifts_the_harmonic_at_250_hz():
    def level(nasality):
        voices = make_voices(1, nasality=nasality, **STEADY | {"f0": 125})
        spectrum = np.abs(np.fft.rfft(voices.recording[0].samples))
        return spectrum[250] / spectrum[1250]

    assert level(1) > 4 * level(0)


def test_classes_differ_and_overlap():
    voices = make_voices(120, duration=0.3)
    assert (voices.label == "healthy").equals(voices.grade == 0)
    assert (voices.grade == 0).sum() == 60
    assert 0.8 < roc_auc_score(voices.grade > 0, -measured(voices).hnr__mean) < 0.98


def test_seed_decides_and_a_larger_corpus_starts_with_the_smaller():
    first, larger, other = make_voices(2), make_voices(4), make_voices(2, random_state=1)
    np.testing.assert_array_equal(first.recording[1].samples, larger.recording[1].samples)
    assert first.f0[1] != other.f0[1]


def test_takes_share_their_speaker():
    voices = make_voices(2, vowels=["a", "o"], n_takes=2, duration=0.1, rate=44100)
    assert voices.vowel.tolist() == ["a", "a", "o", "o"] * 2
    assert voices.groupby("speaker")[["age", "sex", "grade"]].nunique().max(axis=None) == 1
    assert len(voices.recording[0].samples) == 4410


def test_folder_holds_the_same_corpus(tmp_path):
    make_voices(3, folder=tmp_path)
    voices = make_voices(3, n_takes=2, folder=tmp_path)
    pd.testing.assert_frame_equal(load_manifest(tmp_path), voices.drop(columns="recording"))
    written = load_audio(voices.path[5]).samples
    np.testing.assert_allclose(written, voices.recording[5].samples, atol=1e-6)


def test_a_real_manifest_is_never_overwritten(tmp_path):
    (tmp_path / "manifest.csv").write_text("path,speaker\n")
    with pytest.raises(FileExistsError):
        make_voices(2, folder=tmp_path)
    assert (tmp_path / "manifest.csv").read_text() == "path,speaker\n"


@pytest.mark.parametrize(
    "wrong",
    [{"f0": 5}, {"f0": [100]}, {"sex": "x"}, {"grade": 4}, {"vowels": ["y"]}, {"n_takes": 0}],
)
def test_a_wrong_argument_is_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        make_voices(2, **wrong)

"""What a researcher would assemble without skvoice: other packages' features under stock models."""

from functools import cache

import numpy as np
import parselmouth
import soxr
from parselmouth.praat import call
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from skvoice import load_audio

RATE = 16000


def peak_normalised(path):
    recording = load_audio(path)
    samples = soxr.resample(recording.samples, recording.rate, RATE)
    return samples / np.abs(samples).max()


def seven_praat_measures(samples):
    sound = parselmouth.Sound(samples, RATE)
    pitch = sound.to_pitch()
    f0 = pitch.selected_array["frequency"]
    voiced = f0[f0 > 0] if (f0 > 0).sum() > 1 else np.full(2, np.nan)
    cycles = call([sound, pitch], "To PointProcess (cc)")
    limits = (0, 0, 0.0001, 0.02, 1.3)
    cepstrogram = call(sound, "To PowerCepstrogram", 60, 0.002, 5000, 50)
    peak = (False, 0.01, 0.001, 60, 330, 0.05, "Parabolic", 0.001, 0, "Straight", "Robust")
    return [
        call(cepstrogram, "Get CPPS", *peak),
        np.log(call(cycles, "Get jitter (local)", *limits)),
        np.log(call([sound, cycles], "Get shimmer (local)", *limits, 1.6)),
        call(sound.to_harmonicity_cc(), "Get mean", 0, 0),
        np.median(voiced),
        np.log(voiced.std() / voiced.mean()),
        (f0 == 0).mean(),
    ]


@cache
def _smile(feature_set):
    import opensmile

    return opensmile.Smile(opensmile.FeatureSet[feature_set], opensmile.FeatureLevel.Functionals)


def egemaps(samples):
    return _smile("eGeMAPSv02")(0.99 * samples.astype("f4"), RATE).ravel()


def compare(samples):
    return _smile("ComParE_2016")(0.99 * samples.astype("f4"), RATE).ravel()


@cache
def _wav2vec_model():
    from transformers import Wav2Vec2Model

    return Wav2Vec2Model.from_pretrained("facebook/wav2vec2-base-960h", num_hidden_layers=4).eval()


def wav2vec(samples):
    """Mean and deviation over time of the average of the first four layers."""
    import torch

    with torch.no_grad():
        standard = torch.tensor((samples - samples.mean()) / samples.std()).float()[None]
        layers = _wav2vec_model()(standard, output_hidden_states=True).hidden_states[1:]
    frames = torch.cat(layers).mean(0).numpy()
    return np.concatenate([frames.mean(0), frames.std(0)])


FEATURES = {
    "Seven Praat measures": seven_praat_measures,
    "openSMILE eGeMAPS": egemaps,
    "openSMILE ComParE": compare,
    "wav2vec 2.0, early layers": wav2vec,
}


def _standardised(*models):
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    return [make_pipeline(imputer, StandardScaler(), model) for model in models]


def detectors():
    return _standardised(
        LogisticRegression(C=0.1, class_weight="balanced", max_iter=1000),
        SVC(class_weight="balanced"),
        RandomForestClassifier(200, class_weight="balanced", random_state=0),
    )


def graders():
    return _standardised(
        RidgeCV(np.logspace(0, 5, 11)),
        SVR(),
        ExtraTreesRegressor(200, max_features="sqrt", random_state=0),
    )

"""Named sets of families."""

from collections.abc import Callable
from typing import Any

from .base import Family, PitchedFamily
from .discovery import single_recording_families
from .parameters import check_names

PAPERS_PITCH_RANGE = (75, 600)


def _default() -> list[Family]:
    from .phonation import PhonationFeatures

    return [PhonationFeatures()]


def _clinical() -> list[Family]:
    from .clinical import ClinicalFeatures
    from .phonation import PhonationFeatures
    from .tremor import TremorFeatures

    clinical = ClinicalFeatures()
    praat = ["f0", "jitter_local", "jitter_rap", "jitter_ppq5", "shimmer_local", "shimmer_db"]
    praat += ["shimmer_apq11", "hnr", "fluf"]
    as_recorded = {"analysis_rate": None, "trim": clinical.trim}
    return [PhonationFeatures(measures=praat, **as_recorded), clinical, TremorFeatures()]


def _mekyska() -> list[Family]:
    families = []
    for kind in single_recording_families().values():
        family = kind(statistics="all")
        family.measures = [each.name for each in family.declared_measures() if each.number]
        if isinstance(family, PitchedFamily):
            family.pitch_range = PAPERS_PITCH_RANGE
        if family.measures:
            families.append(family)
    return families


def _orozco() -> list[Family]:
    from .cepstral_coefficients import CepstralCoefficients
    from .noise import NoiseFeatures
    from .nonlinear import NonlinearFeatures
    from .phonation import PhonationFeatures

    classical: dict[str, Any] = {"frame_duration": 0.04, "hop_duration": 0.02}
    pitched = classical | {"pitch_range": PAPERS_PITCH_RANGE}
    families = [
        PhonationFeatures(measures=["jitter_frame", "shimmer_frame"], **pitched),
        NoiseFeatures(measures=["hnr_yumoto", "hnr_cepstral", "nne", "gne"], **pitched),
        CepstralCoefficients(
            measures=["mfcc"], first_coefficient=1, n_coefficients=11, **classical
        ),
        NonlinearFeatures(
            measures=["corr_dim_gp", "lyapunov", "hurst", "lz_diff"],
            frame_duration=0.055,
            hop_duration=0.0275,
            delay="auto",
            dimension="auto",
        ),
    ]
    return [family.set_params(statistics=("mean", "std")) for family in families]


def _all() -> list[Family]:
    return [kind(measures="all") for kind in single_recording_families().values()]


PRESETS: dict[str, Callable[[], list[Family]]] = {
    "default": _default,
    "clinical": _clinical,
    "mekyska": _mekyska,
    "orozco": _orozco,
    "all": _all,
}


def families_named(name: str) -> list[Family]:
    """New families for a preset's name or a family's, such as "noise" or "NoiseFeatures"."""
    key = name.strip().lower()
    if key in PRESETS:
        return PRESETS[key]()
    kinds = single_recording_families()
    short = {known.lower().removesuffix("features"): kind for known, kind in kinds.items()}
    key = key.replace("_", "").replace("-", "").removesuffix("features")
    if key not in short:
        check_names("families", name, [*PRESETS, *kinds])
    return [short[key]()]

"""Named sets of families."""

from collections.abc import Callable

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


def _all() -> list[Family]:
    return [kind(measures="all") for kind in single_recording_families().values()]


PRESETS: dict[str, Callable[[], list[Family]]] = {
    "default": _default,
    "clinical": _clinical,
    "mekyska": _mekyska,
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

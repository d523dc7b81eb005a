"""The measures for which voice clinics have norms, as Praat computes them."""

from dataclasses import dataclass
from typing import Any

import parselmouth

from ..dsp.cpps import PRAAT_VERSIONS, cpps
from ..dsp.long_term_spectrum import slope_and_tilt
from .base import Family
from .measures import Measure, Value
from .parameters import check_choice
from .voice import Voice, shared

CPPS = Measure(
    "cpps",
    "Smoothed cepstral peak prominence: how clearly the harmonics stand out; low in dysphonia",
    unit="dB",
    level="recording",
    source="Maryn and Weenink 2015",
    definition="source",
    band=5000,
)
SLOPE = Measure(
    "ltas_slope",
    "Level above 1 kHz against the level below, in the long-term spectrum",
    unit="dB",
    level="recording",
    source="Maryn and Weenink 2015",
    definition="source",
    band=10000,
)
TILT = Measure(
    "ltas_tilt",
    "Fall of the straight line through the long-term spectrum; noise flattens it",
    unit="dB",
    level="recording",
    source="Maryn and Weenink 2015",
    definition="source",
    band=10000,
)


@dataclass(kw_only=True, eq=False, repr=False)
class PraatFamily(Family):
    """A family that reproduces Praat's numbers, at each recording's own sample rate.

    Parameters
    ----------
    praat_version : Whose CPPS to give. ``"6.3"`` is a few tenths of a dB above ``"6.1"``, which
        is also the CPPS of Parselmouth 0.4.
    """

    analysis_rate: float | None = None
    praat_version: str = "6.3"

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice("praat_version", self.praat_version, PRAAT_VERSIONS)


@dataclass(kw_only=True, eq=False, repr=False)
class ClinicalFeatures(PraatFamily):
    """Praat's CPPS, and the slope and tilt of its long-term average spectrum.

    Silence at either end is cut, as a clinician would by selecting the voice. With
    ``trim=False`` the values are Praat's for the whole file.

    Examples
    --------
    >>> ClinicalFeatures().get_feature_names_out().tolist()
    ['cpps', 'ltas_slope', 'ltas_tilt']
    """

    MEASURES = (CPPS, SLOPE, TILT)

    def _compute(self, name: str, voice: Voice) -> Value:
        if name == "cpps":
            return cpps(_sound(voice), praat_version=self.praat_version)
        return _slope_and_tilt(voice)[name == "ltas_tilt"]


def _sound(voice: Voice) -> Any:
    return parselmouth.Sound(voice.samples, voice.rate)


@shared
def _slope_and_tilt(voice: Voice) -> tuple[float, float]:
    return slope_and_tilt(_sound(voice))

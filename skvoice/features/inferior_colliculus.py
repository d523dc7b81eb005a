"""Fast fluctuations of the energy in auditory bands."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..dsp import colliculus
from ..dsp.arrays import Array, ratio
from ..dsp.framing import Grid
from .base import Family
from .measures import FULL_BAND, Measure, Track, Value
from .pauses import clear_of_pauses
from .voice import Voice, shared

_measure = partial(
    Measure, level="recording", source="Mekyska et al. 2015", definition="paper", band=FULL_BAND
)


@dataclass(kw_only=True, eq=False, repr=False)
class InferiorColliculusFeatures(Family):
    """The response of 13 resonators, from 12 to 107 Hz, to the envelopes of 20 auditory bands.

    Envelopes are read in frames of 8 ms every 2 ms. A ``hop_duration`` above 4.6 ms loses the
    resonators that it cannot sample, and a longer ``frame_duration`` damps them.

    Examples
    --------
    >>> import numpy as np
    >>> hiss = np.random.default_rng(0).standard_normal(16000)
    >>> InferiorColliculusFeatures(measures=["icer"]).transform([(hiss, 16000)]).round(1)
    array([[1.4]])
    """

    MEASURES = (
        _measure(
            "icc",
            "Fluctuation from 12 to 107 Hz in each auditory band",
            level="axis",
            source="Malyska et al. 2005",
            rows=range(1, colliculus.N_BANDS + 1),
            number=53,
        ),
        _measure("icer", "Fast fluctuation in the low auditory bands against the high", number=96),
        _measure("rphic", "How far the most fluctuating auditory band stands out", number=97),
        _measure(
            "icc_depth",
            "Depth of fast fluctuation relative to each band's energy; rises with hoarseness",
            definition="ours",
            band=4000,
        ),
    )

    def _compute(self, name: str, voice: Voice) -> Value:
        xi, mean_energies = _responses(voice, self._grid(colliculus.ENVELOPE))
        if name == "icc":
            return Track(np.arange(1.0, len(xi) + 1), xi)
        if not xi.size:
            return np.nan
        if name == "icc_depth":
            return colliculus.modulation_depth(xi, mean_energies)
        levels = colliculus.band_levels(xi)
        if name == "icer":
            return colliculus.low_to_high_ratio(levels)
        return colliculus.peak_height(levels)


@shared
def _responses(voice: Voice, grid: Grid) -> tuple[Array, Array]:
    """The resonators' responses, and each band's mean energy."""
    size = grid.dft_size(voice.rate)
    energies = colliculus.gammatone_energies(voice.frames(grid), size, voice.rate)
    clear = clear_of_pauses(voice, grid)
    return colliculus.responses(energies, grid.hop, clear), ratio(clear @ energies, clear.sum())

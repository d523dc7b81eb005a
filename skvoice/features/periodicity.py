"""The pitch, cycles and harmonicity of a voice, computed once for all families."""

from collections.abc import Sequence
from typing import Any

from ..dsp.phonation import harmonicity, mark_cycles
from ..dsp.pitch import Pitch, track_pitch
from .measures import Track
from .voice import Voice, shared


def pitch_of(voice: Voice, pitch_range: Sequence[float] | None) -> Pitch:
    """The pitch; ``pitch_of(...).at(times)`` is F0 on any grid, NaN where unvoiced."""
    if pitch_range is None:
        return _pitch(voice, None)
    return _pitch(voice, (float(pitch_range[0]), float(pitch_range[1])))


@shared
def _pitch(voice: Voice, pitch_range: tuple[float, float] | None) -> Pitch:
    return track_pitch(voice.samples, voice.rate, pitch_range=pitch_range)


@shared
def cycles_of(voice: Voice, pitch: Pitch) -> Any:
    """Praat's PointProcess of cycle marks, or ``None`` without a pitch."""
    return mark_cycles(pitch)


@shared
def hnr_of(voice: Voice, pitch: Pitch, step: float) -> Track:
    """Praat's harmonics-to-noise ratio in dB, every ``step`` seconds."""
    return Track(*harmonicity(pitch, step))

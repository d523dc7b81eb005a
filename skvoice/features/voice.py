"""One prepared recording, and the intermediate results that families share on it."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from ..audio.preparation import Preparation, condition, select
from ..audio.recording import Recording
from ..dsp.arrays import Array, resample
from ..dsp.bandwidth import effective_bandwidth
from ..dsp.framing import Grid, blockwise, frame
from ..dsp.silence import silent_frames
from ..dsp.spectra import hamming_spectra, power
from .measures import Track

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def shared(
    function: Callable[Concatenate["Voice", Arguments], Result],
) -> Callable[Concatenate["Voice", Arguments], Result]:
    """Compute ``function(voice, ...)`` once per voice and (hashable) arguments.

    Every caller gets the same object, so none may modify it.
    """

    @wraps(function)
    def once(voice: "Voice", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = (function, args, tuple(kwargs.items()))
        if key not in voice.intermediates:
            voice.intermediates[key] = function(voice, *args, **kwargs)
        return voice.intermediates[key]

    return once


class Voice:
    """A mono recording after trimming, resampling and scaling.

    Attributes
    ----------
    samples, rate : The signal to analyse: contiguous float64 with zero mean.
    recorded : The same part of the recording as it came.
    start : Seconds cut from the beginning. Tracks count their times from here.
    """

    def __init__(self, recording: Recording, preparation: Preparation | None = None) -> None:
        analysis_rate, trim, normalize, segment = preparation or Preparation()
        part = select(recording, trim=trim, segment=segment)
        self.recorded = Recording(recording.samples[part], recording.rate)
        prepared = condition(self.recorded, analysis_rate=analysis_rate, normalize=normalize)
        self.samples, self.rate = prepared.samples, float(prepared.rate)
        self.start = part.start / recording.rate
        self.intermediates: dict[Any, Any] = {}

    @cached_property
    def bandwidth(self) -> float:
        """Highest frequency in Hz that the recording holds."""
        return effective_bandwidth(self.recorded.samples, self.recorded.rate)

    def frames(self, grid: Grid) -> Array:
        """Unwindowed frames, shape (n_frames, length), possibly a read-only view."""
        return frame(self.samples, self.rate, grid)

    def track(self, grid: Grid, values: Array) -> Track:
        """Give one value or row per frame its time, and make it NaN in digital silence."""
        silent = self.silent(grid).reshape(-1, *[1] * (values.ndim - 1))
        return Track(self.times(grid), np.where(silent, np.nan, values) if silent.any() else values)

    @shared
    def times(self, grid: Grid) -> Array:
        """Centre of each frame in seconds."""
        return grid.times(len(self.samples), self.rate)

    @shared
    def silent(self, grid: Grid) -> Array:
        """Which frames are digital silence."""
        starts = grid.starts(len(self.samples), self.rate)
        return silent_frames(self.samples, starts, grid.length(self.rate))

    @shared
    def power_spectra(self, grid: Grid) -> Array:
        """Power spectrum of each Hamming-windowed frame, shape (n_frames, dft_size // 2 + 1)."""
        size = grid.dft_size(self.rate)
        return blockwise(lambda frames: power(hamming_spectra(frames, size)), self.frames(grid))

    @shared
    def resampled(self, rate: float) -> Array:
        """The samples at another rate, for a measure that is defined there."""
        return resample(self.samples, self.rate, rate)

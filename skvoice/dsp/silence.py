"""Finding where a recording sounds."""

import numpy as np

from .arrays import Array
from .compiling import compiled, vectorised

_WINDOW_SECONDS = 0.02
_SILENCE_DECIBELS = -35.0
_DIGITAL_SILENCE_SECONDS = 0.001


def sounding_span(samples: Array, rate: float) -> tuple[int, int]:
    """First and one-past-last sample, without leading and trailing silence.

    Silence is a constant run of 1 ms or more, and then whatever lies 35 dB under the loudest
    20 ms. The cut is exact to the sample, so padding a recording does not move its frames.
    """
    shortest_run = max(2, round(_DIGITAL_SILENCE_SECONDS * rate))
    head, tail = _constant_runs(samples)
    start = head if head >= shortest_run else 0
    stop = len(samples) - (tail if tail >= shortest_run else 0)
    window = round(_WINDOW_SECONDS * rate)
    if stop - start <= window:
        return start, max(start, stop)
    core = samples[start:stop] - samples[start:stop].mean()
    core /= max(core.max(), -core.min()) or 1
    first, last = _loud_windows(core, window, 10 ** (_SILENCE_DECIBELS / 10))
    # A window turns loud when its leading edge meets the voice; the rest of it is still silence.
    return (
        start + (first + window - 1 if first else 0),
        start + last + 1 if last < len(core) - window else stop,
    )


def sounding_rms(samples: Array, rate: float) -> float:
    """RMS of a mean-free signal, without counting the time of any digital silence in it."""
    block = round(_WINDOW_SECONDS * rate)
    silent = silent_frames(samples, np.arange(0, len(samples) - block, block), block)
    return float(np.sqrt(samples @ samples / (len(samples) - block * silent.sum())))


@compiled
def _constant_runs(samples: Array) -> tuple[int, int]:
    head = tail = 1
    while head < len(samples) and samples[head] == samples[0]:
        head += 1
    while tail < len(samples) and samples[-1 - tail] == samples[-1]:
        tail += 1
    return head, tail


@compiled
def _loud_windows(samples: Array, window: int, share: float) -> tuple[int, int]:
    """Starts of the first and last window whose variance is above a share of the largest."""
    variances = np.empty(len(samples) - window + 1)
    total = squares = largest = 0.0
    for i in range(len(samples)):
        leaving = samples[i - window] if i >= window else 0.0
        total += samples[i] - leaving
        squares += samples[i] ** 2 - leaving**2
        if i >= window - 1:
            variances[i - window + 1] = squares - total**2 / window
            largest = max(largest, variances[i - window + 1])
    first, last = 0, len(variances) - 1
    while variances[first] < share * largest:
        first += 1
    while variances[last] < share * largest:
        last -= 1
    return first, last


@vectorised
def silent_frames(samples: Array, starts: Array, length: int) -> Array:
    """Which frames are digital silence: 100 dB under the power of the mean-free signal."""
    power = 0.0
    for i in range(len(samples)):
        power += samples[i] ** 2
    silent = np.empty(len(starts), np.bool_)
    for index in range(len(starts)):
        frame = samples[starts[index] : starts[index] + length]
        deviation = 0.0
        for i in range(length):
            deviation += (frame[i] - frame[0]) ** 2
        silent[index] = deviation / length <= 1e-10 * power / len(samples)
    return silent

"""Changes to a recording that leave the voice alone. Each takes (samples, rate, rng)."""

import io

import numpy as np
import scipy.fft
import scipy.signal
import soundfile
import soxr


def microphone(samples, rate, rng):
    """A tilt of up to 2 dB per octave, ripples of about 3 dB, and a bass cut at 30 to 150 Hz."""
    size = 4096
    octaves = np.log2(np.maximum(scipy.fft.rfftfreq(size, 1 / rate), 20) / 1000)
    knots = np.arange(-6, 6)
    decibels = rng.uniform(-2, 2) * octaves + np.interp(
        octaves, knots, rng.normal(0, 3, len(knots))
    )
    response = scipy.signal.minimum_phase(
        np.roll(scipy.fft.irfft(10 ** (decibels / 20)), 511)[:1023], half=False
    )
    bass_cut = scipy.signal.butter(2, rng.uniform(30, 150), "highpass", fs=rate, output="sos")
    coloured = scipy.signal.fftconvolve(samples - samples.mean(), response)[: len(samples)]
    return scipy.signal.sosfilt(bass_cut, coloured)


def reverberation(samples, rate, rng):
    """A decay time of 0.15 to 0.4 s, 10 to 20 dB under the direct sound."""
    time = np.arange(round(0.4 * rate)) / rate
    tail = rng.standard_normal(len(time)) * 10 ** (-3 * time / rng.uniform(0.15, 0.4))
    tail *= 10 ** (-rng.uniform(10, 20) / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return scipy.signal.fftconvolve(samples, tail)[: len(samples)]


def room_noise(samples, rate, rng):
    """Pink noise, 30 to 40 dB under the voice."""
    spectrum = scipy.fft.rfft(rng.standard_normal(len(samples)))
    spectrum /= np.sqrt(np.maximum(scipy.fft.rfftfreq(len(samples), 1 / rate), 50))
    noise = scipy.fft.irfft(spectrum, len(samples))
    return samples + noise * samples.std() / noise.std() * 10 ** (-rng.uniform(30, 40) / 20)


def bandwidth(samples, rate, rng):
    """A gentle treble cut at 4 to 6 kHz."""
    treble_cut = scipy.signal.butter(4, rng.uniform(4000, 6000), fs=rate, output="sos")
    return scipy.signal.sosfilt(treble_cut, samples)


def codec(samples, rate, rng):
    """MP3 at about 60 kbit/s."""
    file = io.BytesIO()
    scaled = soxr.resample(0.5 * samples / np.abs(samples).max(), rate, 44100)
    soundfile.write(
        file, scaled, 44100, format="MP3", compression_level=0.9, bitrate_mode="CONSTANT"
    )
    file.seek(0)
    return soxr.resample(soundfile.read(file)[0], 44100, rate)


def duration(samples, rate, rng):
    """A random stretch of 60 % of the length."""
    length = round(0.6 * len(samples))
    start = rng.integers(len(samples) - length)
    return samples[start : start + length]


DEGRADATIONS = (microphone, reverberation, room_noise, bandwidth, codec, duration)

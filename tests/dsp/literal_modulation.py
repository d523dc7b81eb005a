"""The modulation measures as they are defined, from general-purpose routines."""

import librosa
import numpy as np
import scipy.ndimage
import scipy.signal


def morphology(frame, rate, f0, n_bands=22, max_frequency=np.inf, coherent=False):
    """The 2K + 8 values of one frame, in the order of the family's columns."""
    acoustic = np.arange(128) * rate / 254
    acoustic = acoustic[acoustic <= max_frequency]
    shifts = np.exp(-2j * np.pi * np.outer(acoustic, np.arange(len(frame))) / rate)
    taps = np.sinc(np.arange(-1905, 1906) / 254) * np.hamming(3811)
    shifted = frame * np.hamming(len(frame)) * shifts
    bands = scipy.signal.fftconvolve(shifted, taps[None] / taps.sum(), "same", axes=1)
    bands = bands[:, :: rate // 1000]
    modulators = [without_carrier(band) for band in bands] if coherent else np.abs(bands)
    sides = np.fft.fft(modulators, 1024) / bands.shape[1]
    bins = np.arange(246)
    modulus = np.sqrt((np.abs(sides[:, bins]) ** 2 + np.abs(sides[:, -bins]) ** 2) / 2)
    level = 20 * np.log10(np.maximum(modulus, 1e-6 * modulus.max()))
    sides[0, 0] = sides[0, 0].real
    phase = np.unwrap(np.angle(sides[:, bins]))

    edges = 247 ** (np.arange(n_bands + 1) / n_bands) - 1
    shares = np.minimum(bins[:, None] + 1, edges[1:]) - np.maximum(bins[:, None], edges[:-1])
    reduced = np.sqrt(modulus**2 @ shares.clip(0))
    fundamental = modulus[round(f0 * 254 / rate)] ** 2
    above = np.sum(modulus > modulus.mean())
    return np.array(
        [
            *(acoustic @ reduced / reduced.sum(axis=0) / f0),
            *np.ptp(20 * np.log10(np.maximum(reduced, 1e-6 * reduced.max())), axis=0),
            10 * np.log10(fundamental[0] / fundamental[bins * 1000 / 1024 <= 25].sum()),
            *map(homogeneity, (level, phase)),
            *map(contrast, (level, phase)),
            np.median(level),
            above / modulus.size,
            above / (modulus.size - above),
        ]
    )


def without_carrier(band):
    knots, padded = np.arange(0, len(band) + 1, 50), np.pad(band, 50)
    powers = [abs(np.fft.fft(padded[k : k + 100] * np.hamming(100), 125)) ** 2 for k in knots]
    centres = [np.average(np.fft.fftfreq(125), weights=power) for power in powers]
    return band * np.exp(-2j * np.pi * np.interp(np.arange(len(band)), knots, centres).cumsum())


def homogeneity(image):
    return np.mean((image - scipy.ndimage.uniform_filter(image, 3))[1:-1, 1:-1] ** 2)


def contrast(image):
    z = image - image.min() + 1
    others = [np.roll(z, step, axis) for step in (1, -1) for axis in (0, 1)]
    return sum(abs(z - other) / (z + other) for other in others)[1:-1, 1:-1].mean()


def power_spectrogram(samples, length, hop, size):
    padded = np.pad(samples, (size - length) // 2)
    options = {"n_fft": size, "win_length": length, "hop_length": hop, "center": False}
    return np.abs(librosa.stft(padded, window=np.hamming(length), **options)) ** 2


def peak_height(x, y, fitted):
    return 1 - np.polyval(np.polyfit(x[fitted], y[fitted], 1), x[y.argmax()]) / y.max()


def slow_modulation(samples):
    """The measures of the modulation spectrum at 16 kHz."""
    filters = librosa.filters.mel(sr=16000, n_fft=512, n_mels=20, htk=True, norm=None, dtype=float)
    levels = np.log(filters @ power_spectrogram(samples, 400, 160, 512))
    _, sides = scipy.signal.welch(levels, window=np.hanning(64), nfft=256, return_onesided=False)
    spectra = sides[:, 1:129] / sides[:, 1:129].sum(axis=1, keepdims=True)
    f, psi = np.arange(1, 129) * 100 / 256, spectra.sum(axis=0)
    tremor = (f >= 3) & (f <= 20)
    x, y = np.log(f[tremor]), 10 * np.log10(psi[tremor])
    return {
        "modspec_coeff": spectra,
        "modulation_energy_4hz": psi[(f >= 3) & (f <= 5)].sum() / 20,
        "mser": psi[f <= 5].sum() / psi[f > 5].sum(),
        "mfp": f[psi.argmax()],
        "rphm": peak_height(f, psi, f >= 5),
        "mfp_tremor": f[tremor][np.argmax(y - np.polyval(np.polyfit(x, y, 1), x))],
    }


def colliculus(samples):
    """The inferior colliculus measures at 16 kHz."""
    centres = librosa.mel_frequencies(22, fmax=8000, htk=True)[1:-1, None]
    detuning = (np.arange(129) * 62.5 - centres) / (24.7 * (0.00437 * centres + 1))
    envelopes = (1 + detuning**2) ** -4 @ power_spectrogram(samples, 128, 32, 256)
    blocks = librosa.util.frame(envelopes, frame_length=256, hop_length=128)
    spectra = np.abs(np.fft.rfft(blocks - blocks.mean(axis=1, keepdims=True), axis=1)).mean(axis=2)
    gains = [
        scipy.signal.freqz([0.1, 0, -0.09], [1, -1.8 * cosine, 0.81], 129, include_nyquist=True)[1]
        for cosine in np.cos(2 * np.pi * np.geomspace(12, 107, 13) / 500)
    ]
    xi = spectra @ np.abs(gains).T
    levels = np.log(np.maximum(1e10 * xi / xi.max(), 1)).sum(axis=1)
    bands = np.arange(1, 21)
    return {
        "icc": xi,
        "icer": levels[:12].sum() / levels[12:].sum(),
        "rphic": peak_height(bands, levels, bands >= 13),
        "icc_depth": np.log(xi / envelopes.mean(axis=1, keepdims=True)).mean(),
    }

"""The bispectral measures as they are defined: whole planes, in double precision."""

from collections import defaultdict, deque

import numpy as np


def interference(values):
    return np.abs(np.diff(values)).mean() / np.max(values)


def wrapped(angles):
    return (angles + np.pi) % (2 * np.pi) - np.pi


def spectra_of(frames, size):
    return np.fft.fft(frames * np.hamming(frames.shape[1]), size)


def bispectrum(spectrum):
    k = np.arange(len(spectrum))
    sums = (k[:, None] + k) % len(k)
    plane = np.outer(spectrum, spectrum) * spectrum[sums].conj() / len(k)
    # These three lines are real, and a negative value there has the principal phase +pi.
    plane.imag[0] = plane.imag[:, 0] = plane.imag[k, -k] = 0
    return plane


def log_magnitude(values, floor):
    magnitude = np.abs(values)
    return np.log(np.maximum(magnitude, floor * magnitude.max()))


def complex_bicepstrum(level, phase):
    plane = np.fft.ifft2(level + 1j * phase).real
    plane[0, 0] = 0
    return plane


def complex_cepstrum(spectrum):
    half = len(spectrum) // 2
    phase = np.unwrap(np.angle(spectrum * np.sign(spectrum[0].real))[: half + 1])
    phase -= np.round(phase[half] / np.pi) * np.pi * np.arange(half + 1) / half
    odd = np.concatenate([phase, -phase[-2:0:-1]])
    return np.fft.ifft(log_magnitude(spectrum, 1e-6) + 1j * odd).real


def blocks_of_16(rows):
    return [rows[start : start + 16] for start in range(0, max(len(rows) - 15, 1), 16)]


def bicoherence_measures(frames, size):
    values = []
    for block in blocks_of_16(spectra_of(frames, size)):
        planes = [bispectrum(spectrum) for spectrum in block]
        beta = np.abs(sum(planes)) / sum(map(np.abs, planes))
        diagonal = beta.diagonal()
        low, high = diagonal[1 : size // 8].sum(), diagonal[size // 8 : size // 4].sum()
        values.append([interference(beta), low / (low + high), high / (low + high)])
    return dict(zip(("bii", "lfeb", "hfeb"), np.mean(values, axis=0), strict=True))


def bicepstral_measures(frames, size, rate, n_averaged=5):
    """Series hold only the frames, or pairs of frames, on which they are defined."""
    spectra, edge, half = spectra_of(frames, size), round(rate / 350) + 1, size // 2 + 1
    low, high, both = slice(1, edge), slice(edge, half), slice(1, half)
    lower, upper = slice(1, size // 4 + 1), slice(size // 4 + 1, half)
    recent, series, previous = deque(maxlen=n_averaged), defaultdict(list), None
    for newest, spectrum in enumerate(spectra):
        recent.append(bispectrum(spectrum))
        if len(recent) < n_averaged:
            continue
        own, mean = spectra[newest - n_averaged // 2], sum(recent) / n_averaged
        magnitude, level, phase = np.abs(mean), log_magnitude(mean, 1e-18), np.angle(mean)
        rho = np.fft.ifft2(level).real.diagonal()
        plane = complex_bicepstrum(level, phase)
        theta = np.exp(np.fft.fft([(rho[0] + np.log(size)) / 3, *rho[1:]]).real)
        a, c, r = np.abs(own), np.abs(np.fft.ifft(log_magnitude(own, 1e-6)).real), np.abs(rho)
        phase_error = wrapped(np.angle(recent[n_averaged // 2].diagonal()) - phase.diagonal())
        values = {
            "rho": rho[both],
            "lfebc": r[low].sum() / r[both].sum(),
            "hfebc": r[high].sum() / r[both].sum(),
            "lcbcer": c[low].sum() / r[low].sum(),
            "hcbcer": c[high].sum() / r[high].sum(),
            "lsber": a[lower].sum() / theta[lower].sum(),
            "hsber": a[upper].sum() / theta[upper].sum(),
            "bmii": np.sum((a - theta)[both] ** 2) / np.sum(a[both] ** 2),
            "bpii": np.mean(phase_error[1 : size // 4] ** 2),
            "bcmii": np.sum((c - r)[both] ** 2),
            "bcpii": np.mean(((complex_cepstrum(own) < 0) != (plane.diagonal() < 0))[1:]),
        }
        if previous:
            old_magnitude, old_phase, old_plane = previous
            values["bcmd"] = np.abs(np.abs(plane) - np.abs(old_plane)).mean()
            values["bcpd"] = np.pi * np.mean((plane < 0) != (old_plane < 0))
            values["bmd"] = (
                np.abs(magnitude - old_magnitude).sum() / (magnitude + old_magnitude).sum()
            )
            values["bpd"] = np.abs(wrapped(phase - old_phase)).mean()
        previous = magnitude, phase, plane
        for name, value in values.items():
            series[name].append(value)

    result = {name: np.array(values) for name, values in series.items()}
    blocks = blocks_of_16(result.pop("rho"))
    return {
        **result,
        **{name: result[name].mean() for name in ("lfebc", "hfebc")},
        **{
            name: np.mean([interference(block) for block in blocks_of_16(result[name])])
            for name in ("bmii", "bpii", "bcmii", "bcpii")
        },
        "bcii": np.mean([interference(abs(rho.sum(0)) / abs(rho).sum(0)) for rho in blocks]),
    }

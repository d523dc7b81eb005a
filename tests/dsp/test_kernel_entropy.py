import math

import antropy
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skvoice.dsp.kernel_entropy import KERNELS, kernel_entropies
from tests.dsp.literal_dynamics import literal_kernel_entropies
from tests.signals import noise, sine, vowel


@pytest.mark.parametrize(
    ("n", "dimension", "delay", "radius"),
    [(480, 2, 1, 0.2), (257, 1, 1, 0.1), (258, 3, 4, 0.5), (200, 6, 3, 1.5), (12, 2, 5, 9.0)],
)
@pytest.mark.parametrize("snr", [40, 5])
def test_every_kernel_matches_its_formula(snr, n, dimension, delay, radius):
    frame = vowel(snr, seconds=0.1)[500 : 500 + n]
    settings = {"dimension": dimension, "delay": delay, "radius": radius}
    expected = [literal_kernel_entropies(frame, kernel, **settings) for kernel in KERNELS]
    assert_allclose(kernel_entropies(frame, **settings), expected, rtol=0, atol=1e-5)


@pytest.mark.parametrize("dimension", [2, 3])
def test_heaviside_equals_antropy(dimension):
    frames = np.concatenate([vowel(snr, seconds=0.15).reshape(-1, 480) for snr in (40, 20, 0)])
    expected = [
        (antropy.app_entropy(frame, dimension), antropy.sample_entropy(frame, dimension))
        for frame in frames
    ]
    found = kernel_entropies(frames, ["heaviside"], dimension=dimension)[:, 0]
    assert_allclose(found, expected, rtol=0, atol=1e-12)


def test_sample_entropy_of_gaussian_noise_has_its_limit():
    found = kernel_entropies(noise(0.25), ["heaviside"])[0, 1]
    assert found == pytest.approx(-math.log(math.erf(0.1)), abs=0.05)


def test_a_kernel_alone_equals_itself_among_all():
    frame = vowel(20, seconds=0.03)
    alone = np.concatenate([kernel_entropies(frame, [kernel]) for kernel in KERNELS])
    assert_array_equal(alone, kernel_entropies(frame))


def test_without_a_match_sample_entropy_is_nan_and_not_infinite():
    approximate, sample = kernel_entropies(noise(0.002), ["heaviside", "cauchy"], radius=1e-3).T
    assert np.isnan(sample).all()
    assert np.isfinite(approximate).all()


def test_a_pure_sine_is_finite():
    assert np.isfinite(kernel_entropies(sine(200, 0.03))).all()


@pytest.mark.parametrize(
    "settings", [{"kernels": "gaussian"}, {"radius": 0}, {"delay": 0}, {"dimension": 1.5}]
)
def test_bad_settings_are_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        kernel_entropies(noise(0.01), **settings)

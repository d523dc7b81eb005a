"""Approximate and sample entropy with eight kernels (Mekyska et al. 2015)."""

from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

from .arrays import Array, ratio
from .compiling import vectorised
from .embedding import check_embedding, count_vectors, on_standardized
from .framing import blockwise

KERNELS = (
    "heaviside",
    "gaussian",
    "exponential",
    "laplacian",
    "circular",
    "spherical",
    "cauchy",
    "triangular",
)
_HEAVISIDE, _GAUSSIAN, _EXPONENTIAL, _LAPLACIAN, _CIRCULAR, _SPHERICAL, _CAUCHY, _TRIANGULAR = (
    range(len(KERNELS))
)

# Every constant is single, since one double would halve the SIMD width of its loop.
_f = np.float32
_ZERO, _ONE = _f(0), _f(1)
_FAR = _f(1e20)
# Rows are padded with far pairs to a multiple of this, which spares each loop a scalar tail.
_LANES = 64
# Rows of one scratch array. As three arrays they would be reference-counted at every call.
_U, _INSIDE, _WEIGHT = range(3)


def _polynomial(function: np.ufunc, degree: int) -> tuple[np.float32, ...]:
    """Coefficients, highest first, of the Chebyshev interpolant on 0..1."""
    interpolant = np.polynomial.Chebyshev.interpolate(function, degree, domain=[0, 1])
    return tuple(interpolant.convert(kind=np.polynomial.Polynomial).coef[::-1].astype(_f))


def _circular_factor(u: Array) -> Array:
    """The circular kernel over (1 - u)^1.5, which is smooth enough for a polynomial."""
    return 2 / np.pi * (np.arccos(u) - u * np.sqrt(1 - u**2)) / (1 - u) ** 1.5


# Both are within 2e-7 of their functions. Calls to libm would stop the loops from vectorising.
_HALVING = _polynomial(lambda x: 2 ** (1 - x), 5)
_CIRCULAR_FACTOR = _polynomial(_circular_factor, 6)


def kernel_entropies(
    frames: npt.ArrayLike,
    kernels: Sequence[str] = KERNELS,
    *,
    dimension: int = 2,
    delay: int = 1,
    radius: float = 0.2,
) -> Array:
    """Approximate and sample entropy, in nats, of each z-scored frame under each kernel.

    Shape (..., n) gives (..., len(kernels), 2). With k(i, j) the kernel of two delay vectors in
    dimension m, ``delay`` samples between their coordinates:

    - approximate entropy (Pincus 1991) is F(m) - F(m + 1), F = mean_i ln mean_j k(i, j);
    - sample entropy (Richman and Moorman 2000) is ln(S(m) / S(m + 1)), S = the sum of k(i, j)
      over i != j among the vectors that exist in both dimensions. It is NaN if a sum is 0.

    With d the Euclidean distance, r the ``radius`` and u = d / r, the kernels are

    ===========  ===================================================
    heaviside    1 where no coordinate differs by more than r
    gaussian     exp(-u^2 / 10)
    exponential  exp(-d / (2 r^2))
    laplacian    exp(-u)
    circular     2 / pi (arccos u - u sqrt(1 - u^2)) where u < 1
    spherical    1 - 1.5 u + 0.5 u^3 where u < 1
    cauchy       1 / (1 + d^2 / r) where u < 1
    triangular   1 - u where u < 1
    ===========  ===================================================

    Heaviside counts are exact; the other kernels are summed in single precision, which moves an
    entropy by less than 1e-5. A frame that is constant, not finite or too short gives NaN.
    """
    check_embedding(dimension, delay)
    if not radius > 0:
        raise ValueError(f"radius must be positive, such as 0.2; got {radius!r}.")
    if not set(kernels) <= set(KERNELS):
        raise ValueError(f"kernels must be a list of names from {KERNELS}; got {kernels!r}.")
    codes = np.array([KERNELS.index(kernel) for kernel in kernels], np.int64)

    def entropies(rows: Array) -> Array:
        n_common = count_vectors(rows.shape[1], dimension + 1, delay)
        if n_common < 2:
            return np.full((len(rows), len(codes), 2), np.nan)
        short = _similarities(rows, dimension, delay, radius, codes)
        long = _similarities(rows, dimension + 1, delay, radius, codes)
        # The last vectors have no longer twin, so the pairs that they are in are taken out again.
        among_last = _similarities(rows[:, n_common:], dimension, delay, radius, codes)
        common = short[..., :n_common].sum(-1) - short[..., n_common:].sum(-1) + among_last.sum(-1)
        sample = np.log(ratio(np.where(common > 0, common, np.nan), long.sum(-1)))
        return np.stack([_mean_log_share(short) - _mean_log_share(long), sample], axis=-1)

    return on_standardized(lambda rows: blockwise(entropies, rows, size=8), frames)


def _mean_log_share(similarities: Array) -> Array:
    """A vector's match with itself counts, as 1."""
    return np.log((1 + similarities) / similarities.shape[-1]).mean(axis=-1)


def _similarities(rows: Array, dimension: int, delay: int, radius: float, codes: Array) -> Array:
    """Sum of each kernel from each vector to all others, shape (rows, kernels, vectors)."""
    n_vectors = count_vectors(rows.shape[1], dimension, delay)
    # In order of their first coordinate, vectors within the radius of each other are adjacent.
    order = np.argsort(rows[:, :n_vectors], axis=1)
    sums = np.empty((len(rows), len(codes), n_vectors))
    _sum_kernels(np.array(rows), order, int(dimension), int(delay), float(radius), codes, sums)
    return sums


@vectorised
def _sum_kernels(
    rows: Array, order: Array, dimension: int, delay: int, radius: float, codes: Array, sums: Array
) -> None:
    """Visit each pair once, as (i, i + step) around a ring, so that all loops are equally long."""
    n = order.shape[1]
    padded = (n + _LANES - 1) // _LANES * _LANES
    ring = np.zeros(((dimension + 2) // 3 * 3, n + padded))
    pairs = np.empty((3, padded), np.float32)
    for row in range(len(rows)):
        for axis in range(dimension):
            for i in range(n):
                ring[axis, i] = ring[axis, n + i] = rows[row, order[row, i] + axis * delay]
        as_first = np.zeros((len(codes), padded), np.float32)
        as_second = np.zeros((len(codes), n + padded), np.float32)
        for step in range(1, n // 2 + 1):
            n_pairs = step if 2 * step == n else n  # Half way round, each pair comes up twice.
            any_inside = _distances(ring, step, n_pairs, radius, pairs[_U], pairs[_INSIDE])
            for index in range(len(codes)):
                if any_inside or _GAUSSIAN <= codes[index] <= _LAPLACIAN:
                    first, second = as_first[index], as_second[index][step:]
                    _add_kernel(codes[index], _f(radius), pairs, first, second)
        for index in range(len(codes)):
            for i in range(n):
                total = as_first[index, i] + as_second[index, i] + as_second[index, n + i]
                sums[row, index, order[row, i]] = total


@vectorised
def _distances(
    ring: Array, step: int, n_pairs: int, radius: float, u: Array, inside: Array
) -> bool:
    """Fill ``u``, and ``inside`` with the Heaviside kernel. True if any of that is 1."""
    # Three coordinates a pass, so the usual dimensions take one. The ring is padded with zeros.
    for axis in range(0, len(ring), 3):
        x, y, z = ring[axis], ring[axis + 1], ring[axis + 2]
        next_x, next_y, next_z = x[step:], y[step:], z[step:]
        for i in range(len(u)):
            dx, dy, dz = abs(x[i] - next_x[i]), abs(y[i] - next_y[i]), abs(z[i] - next_z[i])
            near = _ONE if (dx <= radius) & (dy <= radius) & (dz <= radius) else _ZERO
            u[i] = _f(dx * dx + dy * dy + dz * dz) + (u[i] if axis else _ZERO)
            inside[i] = near * inside[i] if axis else near
    for i in range(n_pairs, len(u)):
        u[i], inside[i] = _FAR, _ZERO
    scale, matches = _f(1 / radius), _ZERO
    for i in range(len(u)):
        u[i] = np.sqrt(u[i]) * scale
        matches += inside[i]
    return matches > 0


@vectorised
def _horner(coefficients: tuple[np.float32, ...], x: np.float32) -> np.float32:
    value = _ZERO
    for coefficient in coefficients:
        value = value * x + coefficient
    return value


@vectorised
def _decay(x: np.float32) -> np.float32:
    """exp(-x) for x >= 0, and exactly 0 where slow subnormal numbers would begin."""
    halvings = min(x * _f(1 / np.log(2)), _f(126))
    whole = np.int32(halvings)
    power = np.int32((126 - whole) << 23).view(np.float32)
    return power * _horner(_HALVING, halvings - _f(whole))


@vectorised
def _add_kernel(code: int, radius: np.float32, pairs: Array, first: Array, second: Array) -> None:
    """Add each pair's kernel to the sums of both its vectors."""
    n = len(first)
    if code == _GAUSSIAN:
        for i in range(n):
            pairs[_WEIGHT, i] = _decay(_f(0.1) * pairs[_U, i] * pairs[_U, i])
    elif code in (_EXPONENTIAL, _LAPLACIAN):
        rate = _ONE if code == _LAPLACIAN else _f(0.5) / radius
        for i in range(n):
            pairs[_WEIGHT, i] = _decay(rate * pairs[_U, i])
    elif code == _CIRCULAR:
        for i in range(n):
            u = min(pairs[_U, i], _ONE)
            pairs[_WEIGHT, i] = (_ONE - u) * np.sqrt(_ONE - u) * _horner(_CIRCULAR_FACTOR, u)
    elif code == _SPHERICAL:
        for i in range(n):
            u = min(pairs[_U, i], _ONE)
            pairs[_WEIGHT, i] = (_ONE - u) * (_ONE - u) * (_ONE + _f(0.5) * u)
    elif code == _CAUCHY:
        for i in range(n):
            u = pairs[_U, i]
            pairs[_WEIGHT, i] = _ONE / (_ONE + radius * u * u) if u < _ONE else _ZERO
    elif code == _TRIANGULAR:
        for i in range(n):
            pairs[_WEIGHT, i] = _ONE - min(pairs[_U, i], _ONE)
    source = _INSIDE if code == _HEAVISIDE else _WEIGHT
    for i in range(n):
        weight = pairs[source, i]
        first[i] += weight
        second[i] += weight

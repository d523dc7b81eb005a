"""How far apart the corner vowels lie. Each of ``a``, ``i`` and ``u`` is (F1, F2) in Hz."""

from collections.abc import Sequence


def triangle_area(a: Sequence[float], i: Sequence[float], u: Sequence[float]) -> float:
    """The vowel space area in Hz²."""
    return abs(i[0] * (a[1] - u[1]) + a[0] * (u[1] - i[1]) + u[0] * (i[1] - a[1])) / 2


def centralization_ratio(a: Sequence[float], i: Sequence[float], u: Sequence[float]) -> float:
    """The formants that rise as vowels centralise, over those that fall (Sapir et al. 2010)."""
    return (u[1] + a[1] + i[0] + u[0]) / (i[1] + a[0])

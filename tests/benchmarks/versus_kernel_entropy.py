"""All 16 kernel entropies against antropy's two, and against NumPy's sixteen."""

import antropy

from skvoice.dsp.framing import NONLINEAR, frame
from skvoice.dsp.kernel_entropy import KERNELS, kernel_entropies
from tests.benchmarks.timing import Comparison, cpu_seconds
from tests.dsp.literal_dynamics import literal_kernel_entropies
from tests.signals import RATE, vowel


def comparisons():
    frames = frame(vowel(25, seconds=3), RATE, NONLINEAR).copy()
    theirs = cpu_seconds(
        lambda: [(antropy.app_entropy(x), antropy.sample_entropy(x)) for x in frames]
    )
    ours = cpu_seconds(lambda: kernel_entropies(frames))
    yield Comparison("16 kernel entropies, 3 s", ours, "antropy, its two", theirs, 5)
    heaviside = cpu_seconds(lambda: kernel_entropies(frames, ["heaviside"]))
    yield Comparison("Two Heaviside entropies, 3 s", heaviside, "antropy", theirs, 2)
    literal = cpu_seconds(
        lambda: [literal_kernel_entropies(x, kernel) for x in frames for kernel in KERNELS],
        repeats=1,
        warm=False,
    )
    yield Comparison("16 kernel entropies, 3 s", ours, "NumPy and cdist", literal, 30)

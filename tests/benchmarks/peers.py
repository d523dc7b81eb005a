"""Each kernel against the fastest peer on the same work, on one core.

    python -m tests.benchmarks.peers [module ...]

Every ``versus_*.py`` in this folder has a ``comparisons()`` that yields ``Comparison`` rows.
"""

import importlib
import sys
from pathlib import Path

from threadpoolctl import threadpool_limits


def main(names):
    found = sorted(path.stem for path in Path(__file__).parent.glob("versus_*.py"))
    print("| Work | skvoice, ms | Peer | Peer, ms | Speed-up | Target |\n|---|--:|---|--:|--:|--:|")
    for name in [f"versus_{name}" for name in names] or found:
        module = importlib.import_module(f"{__package__}.{name}")
        with threadpool_limits(1):
            for work, ours, peer, theirs, target in module.comparisons():
                verdict = "" if theirs / ours >= target else ", missed"
                print(
                    f"| {work} | {1000 * ours:.1f} | {peer} | {1000 * theirs:.1f} "
                    f"| {theirs / ours:.2f}× | {target:.2g}×{verdict} |",
                    flush=True,
                )


if __name__ == "__main__":
    main(sys.argv[1:])

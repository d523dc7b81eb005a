"""The progress bar for long work."""

import multiprocessing
import sys
import threading
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

_QUIET_SECONDS = 2.0


def with_progress(items: Iterable[Item], total: int, unit: str) -> Iterable[Item]:
    """Show a bar in a terminal or notebook once the work proves long; never in logs or workers."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    in_worker = (
        multiprocessing.parent_process() is not None
        or threading.current_thread() is not threading.main_thread()
    )
    if in_worker or not watched:
        return items
    return tqdm(items, total=total, unit=unit, delay=_QUIET_SECONDS, leave=False)

"""The warnings of one ``transform``: one for failed recordings, one for missing bandwidth."""

import warnings
from collections.abc import Sequence

from .extraction import Outcome
from .layout import Layout

_MOST_NAMES = 5


class AudioWarning(UserWarning):
    """Some recordings could not be analysed, and their rows are NaN."""


class BandwidthWarning(UserWarning):
    """Some measures are NaN because a recording lacks the frequencies that they need."""


def report(layouts: Sequence[Layout], outcomes: Sequence[Outcome]) -> None:
    """Warn of what went wrong, whether the results were computed or cached."""
    if failed := [f"  {each.name}: {each.cause}" for each in outcomes if each.cause]:
        heading = f"{len(failed)} of {len(outcomes)} recordings failed, and their rows are NaN:"
        warnings.warn("\n".join([heading, *failed]), AudioWarning, stacklevel=4)

    narrow = [(each.name, names) for each in outcomes if (names := too_narrow(layouts, each))]
    if narrow:
        measures = dict.fromkeys(name for _, names in narrow for name in names)
        recordings = [name for name, _ in narrow[:_MOST_NAMES]] + ["..."] * (
            len(narrow) > _MOST_NAMES
        )
        warnings.warn(
            f"The sample rate or bandwidth of {len(narrow)} recording(s) is too low for "
            f"{', '.join(measures)}, which are NaN there: {', '.join(recordings)}. Measures over "
            "the whole spectrum work at a lower rate for all recordings, such as analysis_rate=8000.",
            BandwidthWarning,
            stacklevel=4,
        )


def too_narrow(layouts: Sequence[Layout], outcome: Outcome) -> list[str]:
    """The measures whose band a recording lacks."""
    return [
        layout.measures[index].name
        for layout, entry in zip(layouts, outcome.entries, strict=False)
        for index in entry["too_narrow"].tolist()
    ]

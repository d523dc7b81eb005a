"""Running families over recordings: each at most once, and in parallel on request."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from ..audio.inputs import as_rows, describe
from ..audio.preparation import Preparation
from ..audio.reading import Source, content_digest, load
from ..audio.recording import AudioError
from ..cache import Cache, Entry
from ..parallel import in_parallel
from ..progress import with_progress
from .keys import entry_key, row_digest, settings_digest
from .layout import Layout
from .voice import Voice


@dataclass
class Failure:
    """Which recording of a row could not be analysed, and why."""

    column: int
    cause: str


@dataclass
class Outcome:
    """What became of one row of ``X``: an entry for each family, or none and the cause."""

    name: str
    entries: list[Entry] = field(default_factory=list)
    cause: str | None = None


def extract(layouts: Sequence[Layout], X: Any, *, strict: bool = False) -> list[Outcome]:
    """One outcome per row; if ``strict``, the first failure is an AudioError."""
    settings = layouts[0].family
    rows = as_rows(X, settings.ROLES, settings.input_rate)
    outcomes = [Outcome(describe(row[0], position)) for position, row in enumerate(rows)]

    def fail(position: int, failure: Failure) -> None:
        name = describe(rows[position][failure.column], position)
        if strict:
            raise AudioError(f"Cannot use {name}: {failure.cause}.")
        outcomes[position] = Outcome(name, cause=failure.cause)

    positions: dict[str, list[int]] = {}
    for position, row in enumerate(rows):
        if isinstance(content := _identify(row), Failure):
            fail(position, content)
        else:
            positions.setdefault(content, []).append(position)

    store = Cache(settings.cache)
    digests = [settings_digest(layout) for layout in layouts]
    pending = []
    for content, copies in positions.items():
        keys = [entry_key(digest, content) for digest in digests]
        entries = [store.get(key) or {} for key in keys]
        for position in copies:
            outcomes[position].entries = entries
        if missing := [index for index, entry in enumerate(entries) if not entry]:
            pending.append((copies, keys, missing))

    jobs = [
        ([layouts[index] for index in missing], rows[copies[0]]) for copies, _, missing in pending
    ]
    # Each result is stored as it arrives, so that a disk cache keeps it through a kill.
    results = with_progress(in_parallel(analyse, jobs, settings.n_jobs), len(jobs), "recording")
    for (copies, keys, missing), result in zip(pending, results, strict=True):
        if isinstance(result, Failure):
            for position in copies:
                fail(position, result)
            continue
        for index, entry in zip(missing, result, strict=True):
            store.put(keys[index], entry)
            outcomes[copies[0]].entries[index] = entry
    return outcomes


def _identify(row: Sequence[Source]) -> str | Failure:
    contents = []
    for column, source in enumerate(row):
        try:
            contents.append(content_digest(source))
        except AudioError as error:
            return Failure(column, str(error))
    return row_digest(contents)


def analyse(layouts: Sequence[Layout], row: Sequence[Source]) -> list[Entry] | Failure:
    """Read a row's recordings once, and compute every family on them."""
    preparations = dict.fromkeys(layout.preparation for layout in layouts)
    voices: dict[Preparation, list[Voice]] = {preparation: [] for preparation in preparations}
    # BLAS threads gain nothing on matrices this small, and would make results depend on n_jobs.
    with _thread_pools().limit(limits=1):
        for column, source in enumerate(row):
            try:
                recording = load(source, layouts[0].family.channel)
                for preparation in preparations:
                    voices[preparation].append(Voice(recording, preparation))
            except AudioError as error:
                return Failure(column, str(error))
        return [layout.compute(voices[layout.preparation]) for layout in layouts]


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()

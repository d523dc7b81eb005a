"""Finding the table in a sheet, and giving its columns their usual names."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import islice

import pandas as pd

from .columns import folded
from .locations import is_audio_name
from .sheets import Sheet

_MOST_TITLE_ROWS = 50
_PEOPLE = ("speaker", "subject", "participant", "patient")
# What else a header may say, without case, spaces or punctuation. The name itself comes first.
_SYNONYMS = {
    "path": ("filepath", "file", "filename", "audiopath", "audiofile", "audio", "wav", "recording"),
    "speaker": (*(f"{person}id" for person in _PEOPLE), "subject", "participant"),
    "label": ("class",),
    "sex": ("gender",),
    "age": ("ageyears", "ageinyears"),
    "grade": (),
    "vowel": (),
    "diagnosis": (),
    "site": (),
}


def key(header: str) -> str:
    """A header without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", folded(header))


def manifest_table(sheets: Iterable[Sheet], renames: Mapping[str, str]) -> pd.DataFrame:
    """The one table of recordings among the readings of a file, as text indexed by line."""
    path_keys = {"path", *_SYNONYMS["path"], *(key(h) for h in renames if renames[h] == "path")}
    found = [(sheet, line) for sheet in sheets if (line := _header_line(sheet, path_keys))]
    tables = [(sheet, line) for sheet, line in found if sum(map(bool, sheet[line])) > 1]
    if not found:
        raise ValueError(
            "it has no column of recordings; it needs a header such as path,speaker,label"
        )
    if len(tables) > 1:
        raise ValueError("several of its sheets list recordings; save the right one by itself")
    table = table_under(*(tables or found)[0])
    return table.rename(columns=_usual_names(table, renames))


def first_line(sheet: Sheet, matches: Callable[[str], object]) -> int | None:
    """The number of the first line near the top in which a cell matches."""
    top = islice(sheet.items(), _MOST_TITLE_ROWS)
    return next((line for line, row in top if any(map(matches, row))), None)


def table_under(sheet: Sheet, header_line: int) -> pd.DataFrame:
    """The rows under a header, without repeats of it and without empty, unnamed columns."""
    header = [" ".join(cell.split()) for cell in sheet[header_line]]
    keys = [cell.casefold() for cell in sheet[header_line]]
    rows = {
        line: row
        for line, row in sheet.items()
        if line > header_line and [cell.casefold() for cell in row] != keys
    }
    for line, row in rows.items():
        if any(row[len(header) :]):
            raise ValueError(
                f"line {line} has more cells than the header; put quotation marks around any "
                "cell that holds the delimiter, such as a number with a decimal comma"
            )
    cells = [(row + [""] * len(header))[: len(header)] for row in rows.values()]
    names = [name or f"column_{number}" for number, name in enumerate(header, 1)]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"several columns are called {repeated[0]!r}; rename all but one")
    table = pd.DataFrame(cells, list(rows), names, dtype=object)
    return table[[name for name in names if name in header or table[name].any()]]


def _header_line(sheet: Sheet, path_keys: set[str]) -> int | None:
    """The line that names the path column, or else the one above the first recording."""
    data = first_line(sheet, lambda cell: is_audio_name(cell) and not re.search("[,;\t|]", cell))
    above = {line: row for line, row in sheet.items() if line < (data or _MOST_TITLE_ROWS)}
    named = [line for line, row in above.items() if path_keys.intersection(map(key, row))]
    if named:
        return max(named, key=lambda line: sum(map(bool, sheet[line])))
    return max(above) if data and above else None


def _usual_names(table: pd.DataFrame, renames: Mapping[str, str]) -> dict[str, str]:
    names = {}
    for header, name in renames.items():
        matches = [column for column in table if key(column) == key(header)]
        if not matches:
            raise ValueError(f"it has no column {header!r}, only {list(table)}")
        chosen = header if header in matches else matches[0]
        if name in table and name != chosen:
            names.setdefault(name, f"{name}_original")
        names[chosen] = name
    for name, synonyms in _SYNONYMS.items():
        if name in names.values():
            continue
        free = [column for column in table if column not in names]
        exact = [column for column in free if key(column) == name]
        similar = [column for column in free if key(column) in synonyms]
        if name == "path" and not exact:
            audio = [column for column in free if any(map(is_audio_name, table[column]))]
            similar = [column for column in similar if column in audio or not audio]
            similar = similar or (audio if len(audio) == 1 else [])
        if len(matches := exact or similar) > 1:
            raise ValueError(f"any of {matches} could be the {name}; call only one {name!r}")
        names |= dict.fromkeys(matches, name)
    return names

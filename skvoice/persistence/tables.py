"""Writing a table that is whole or absent, and that a spreadsheet does not execute."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from ..audio.recording import Recording
from ..files import replacing

TABLE_SUFFIXES = (".csv", ".parquet")

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def check_output(
    path: str | os.PathLike[str], suffixes: Collection[str], inputs: Iterable[Any] = ()
) -> Path:
    """The output's real path. Raise before long work if it is an input or cannot be written."""
    target = Path(path).expanduser()
    if target.exists():
        for source in inputs:
            is_file = isinstance(source, str | os.PathLike) and os.path.exists(source)
            if is_file and target.samefile(source):
                raise ValueError(f"{path} is also an input; choose another name for the output.")
    if target.suffix.lower() not in suffixes:
        raise ValueError(f"The name of the output must end in {' or '.join(suffixes)}; got {path}.")
    target = target.resolve()
    if target.is_dir():
        raise IsADirectoryError(f"{path} is a folder; the output is a file.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: there is no folder {target.parent}.")
    if not os.access(target.parent, os.W_OK) or (
        target.exists() and not os.access(target, os.W_OK)
    ):
        raise PermissionError(f"Cannot write {path}: it or its folder is read-only.")
    return target


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Make a failure to write, such as a full disk, name the user's file and not a draft."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, os.strerror(error.errno), os.fspath(path)) from error


def write_table(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write CSV or Parquet, as the suffix says, without the index and in one atomic step.

    In CSV, text is quoted, and gets a leading apostrophe where a spreadsheet would take it for a
    formula. Numbers are exact, and NaN is an empty cell.
    """
    import pyarrow

    target = check_output(path, TABLE_SUFFIXES)
    with naming(path), replacing(target) as draft, draft.open("wb") as file:
        if Path(path).suffix.lower() == ".parquet":
            _with_text(table, _encodable).to_parquet(file, index=False)
            return
        from pyarrow import csv

        table = _with_text(table, _inert)
        text = table.select_dtypes(exclude=["number", "bool"])
        if not all(str(cell).isascii() for cell in [*table, *text.to_numpy().flat]):
            file.write("\ufeff".encode())  # Without this mark, Excel garbles accents.
        csv.write_csv(pyarrow.Table.from_pandas(table, preserve_index=False), file)


def as_csv(table: pd.DataFrame) -> str:
    """CSV text for standard output, as safe as that of :func:`write_table`."""
    return _with_text(table, _inert).to_csv(index=False, lineterminator="\n")


def beside(facts: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """A manifest's columns and then the results, which keep their names where two clash."""
    if any(isinstance(cell, Recording) for cell in facts.get("recording", ())):
        facts = facts.drop(columns="recording")
    for name in facts.columns.intersection(results.columns):
        free = f"{name}_manifest"
        while free in facts:
            free += "_manifest"
        facts = facts.rename(columns={name: free})
    return pd.concat([facts.reset_index(drop=True), results.reset_index(drop=True)], axis=1)


def _with_text(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    def changed(cell: Any) -> Any:
        return change(os.fspath(cell)) if isinstance(cell, str | Path) else cell

    table = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]):
        table[name] = table[name].map(changed)
    return table.rename(columns=lambda name: change(str(name)))


def _encodable(text: str) -> str:
    """File names may hold bytes that are no UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def _inert(text: str) -> str:
    return "'" * bool(_FORMULA.match(text)) + _encodable(text)

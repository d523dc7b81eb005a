"""From what a user names to the rows and columns of a study."""

import os
import warnings
from collections.abc import Sequence
from typing import Any

import pandas as pd

from .headers import key
from .manifest import load_manifest
from .sheets import TABLE_SUFFIXES

_USUAL_TARGETS = ("label", "grade", "G")
_MOST_CLASSES = 12


def gather(sources: Sequence[str | os.PathLike[str]], **options: Any) -> pd.DataFrame:
    """One manifest for any mix of recordings, folders and manifests.

    ``options`` are those of :func:`load_manifest`.
    """
    pieces: list[Any] = []
    for source in map(os.path.expanduser, sources):
        if os.path.isdir(source) or source.lower().endswith(TABLE_SUFFIXES):
            pieces.append(load_manifest(source, **options))
        elif pieces and isinstance(pieces[-1], list):
            pieces[-1].append({"path": source})
        else:
            pieces.append([{"path": source}])
    return pd.concat(map(pd.DataFrame, pieces), ignore_index=True)


def check_speakers(corpus: pd.DataFrame) -> None:
    """Raise unless every row has a speaker."""
    if "speaker" not in corpus:
        raise ValueError(
            "The speakers are unknown, and a study must keep each on one side of every split. "
            "Give the manifest a speaker column, or take speakers from the paths: "
            "--speakers-from file (one recording each), folder, or a pattern such as '^[^_]+'."
        )
    if (unknown := corpus.speaker.isna()).any():
        raise ValueError(
            f"{unknown.sum()} row(s) have no speaker, such as that of "
            f"{corpus.path[unknown].iloc[0]}. Fill in every row."
        )
    if "label" in corpus and corpus.speaker.str.lower().eq(corpus.label).all():
        raise ValueError(
            "The speakers' ids are the classes. --speakers-from folder needs a folder for each "
            "speaker, as in healthy/S01/a.wav; try file, or a pattern such as '^[^_]+'."
        )


def covariates_of(corpus: pd.DataFrame, target: str, others: Sequence[str] = ()) -> Any:
    """Age and sex where they are known, and the ``others``; ``None`` if that is no column."""
    usual = [name for name in ("age", "sex") if name in corpus and corpus[name].notna().any()]
    names = dict.fromkeys([*usual, *(_column(corpus, [name]) for name in others)])
    names.pop(target, None)
    return corpus[list(names)] if names else None


def class_named(name: str | None, y: pd.Series) -> Any:
    """The class that a user's text stands for, in any case; ``None`` stays ``None``."""
    classes = {str(label).casefold(): label for label in y.unique().tolist()}
    if name is not None and name.casefold() not in classes:
        raise ValueError(f"There is no class {name!r}, only {sorted(classes)}.")
    return name and classes[name.casefold()]


def labelled(corpus: pd.DataFrame, target: str | None = None) -> tuple[pd.DataFrame, pd.Series]:
    """The rows that have a value of ``target``, and those values as classes.

    By default the target is the first there is of ``label``, ``grade`` and ``G``. A warning counts
    the rows that are left out.
    """
    if "path" not in corpus:
        raise ValueError(f"The manifest needs one column called path; it has {list(corpus)}.")
    name = _column(corpus, [target] if target else _USUAL_TARGETS)
    rows = corpus[corpus[name].notna()].reset_index(drop=True)
    if left_out := len(corpus) - len(rows):
        warnings.warn(f"{left_out} row(s) have no {name} and are left out.", stacklevel=2)
    return rows, _as_classes(rows[name])


def _column(corpus: pd.DataFrame, candidates: Sequence[str]) -> str:
    for wanted in candidates:
        for name in [wanted] if wanted in corpus else corpus:
            if key(name) == key(wanted):
                return name
    raise ValueError(
        f"The manifest has no column {candidates[0]!r}. Name one of "
        f"{list(corpus.columns.drop('path'))}."
    )


def _as_classes(values: pd.Series) -> pd.Series:
    name, classes = values.name, values.unique().tolist()
    if len(classes) < 2:
        raise ValueError(f"The column {name!r} needs at least two classes; it has {classes}.")
    numbers = pd.to_numeric(values, errors="coerce")
    if 0.5 < numbers.notna().mean() < 1:
        stray = values[numbers.isna()].iloc[0]
        raise ValueError(f"The column {name!r} holds numbers, but also {stray!r}. Correct that.")
    numeric = pd.api.types.is_numeric_dtype(values)
    if len(classes) > _MOST_CLASSES or (numeric and (values % 1 != 0).any()):
        raise ValueError(
            f"The column {name!r} has {len(classes)} values such as {classes[:3]}. A target "
            f"holds up to {_MOST_CLASSES} classes or whole grades."
        )
    return values.astype(int) if numeric else values

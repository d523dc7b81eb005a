"""Choosing what a study predicts from a manifest, and the rows that have it."""

import warnings

import pandas as pd

from .headers import key

_USUAL_TARGETS = ("label", "grade", "G")
_MOST_CLASSES = 12


def labelled(corpus: pd.DataFrame, target: str | None = None) -> tuple[pd.DataFrame, pd.Series]:
    """The rows that have a value of ``target``, and those values as classes.

    By default the target is the first there is of ``label``, ``grade`` and ``G``. A warning counts
    the rows that are left out.
    """
    if "path" not in corpus:
        raise ValueError(f"The manifest needs one column called path; it has {list(corpus)}.")
    names = [
        name
        for wanted in ([target] if target else _USUAL_TARGETS)
        for name in ([wanted] if wanted in corpus else corpus)
        if key(name) == key(wanted)
    ]
    if not names:
        raise ValueError(
            f"The manifest has no column {target or 'label'!r} to predict. Name the target "
            f"column, one of {list(corpus.columns.drop('path'))}."
        )
    name = names[0]
    rows = corpus[corpus[name].notna()].reset_index(drop=True)
    if left_out := len(corpus) - len(rows):
        warnings.warn(f"{left_out} row(s) have no {name} and are left out.", stacklevel=2)
    return rows, _as_classes(rows[name])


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

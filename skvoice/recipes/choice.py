"""Picking a recipe by its name, or by what there is to predict."""

from typing import Any

import pandas as pd

from .. import recipes
from ..metrics.labels import grade_positions

# The others take a table with a column per vowel.
SINGLE_RECORDING = ("detector", "grader", "mekyska", "moro_velazquez", "dubuisson")


def choose_recipe(y: Any, name: str | None = None) -> Any:
    """The named recipe; by default the grader for three or more grades, else the detector."""
    if name is None:
        classes = pd.Series(y).drop_duplicates()
        graded = len(classes) > 2 and grade_positions(classes) is not None
        name = "grader" if graded else "detector"
    key = name.strip().lower().replace("-", "_")
    if key not in SINGLE_RECORDING:
        raise ValueError(
            f"The recipes that take one recording per row are {', '.join(SINGLE_RECORDING)}; "
            f"got {name!r}."
        )
    return getattr(recipes, key)()

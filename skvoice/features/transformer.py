"""The scikit-learn face of one family or of several."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from ..dsp.arrays import Array
from .extraction import extract, rows_of
from .layout import Layout, Output, column_names
from .problems import Problem, report

if TYPE_CHECKING:
    from .base import Family


class RecordingTransformer(TransformerMixin, BaseEstimator):
    """Takes recordings and learns nothing from them, so its results can be cached."""

    def _families(self) -> list["Family"]:
        """The checked families to compute, which agree on how to read and report."""
        raise TypeError(f"{type(self).__name__} is only a base class.")

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Check the parameters. There is nothing to learn."""
        self._layouts()
        return self

    def transform(self, X: Any) -> Array:
        """One row per recording: floats, or with ``output="frames"`` one cell of frames.

        ``X`` is a sequence, Series or one-column DataFrame of paths, ``Recording`` objects,
        ``(samples, rate)`` pairs or 1-D arrays; or a 2-D array with a recording in each row.
        """
        layouts = self._layouts()
        table, problems = _run(layouts, X, strict=layouts[0].family.on_error == "raise")
        report(problems)
        return table

    def transform_each(self, X: Any) -> tuple[Array, list[Problem | None]]:
        """As ``transform``, but each row's problem is returned, not raised or warned of."""
        return _run(self._layouts(), X, strict=False)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The column names, which depend on the parameters alone."""
        layouts = self._layouts()
        if layouts[0].framed:
            return np.array([f"{type(self).__name__.lower()}_frames"], dtype=object)
        return np.array(column_names(layouts), dtype=object)

    def _layouts(self) -> list[Layout]:
        return [Layout(family) for family in self._families()]

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.one_d_array = tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags


def _run(layouts: list[Layout], X: Any, *, strict: bool) -> tuple[Array, list[Problem | None]]:
    rows = rows_of(layouts, X)
    output = Output(layouts, len(rows))
    problems = extract(layouts, rows, strict=strict, receive=output.fill)
    return output.finished(), problems

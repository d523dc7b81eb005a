import numpy as np
import pandas as pd
import pytest

from skvoice.datasets.study import check_speakers, labelled


def corpus(**columns):
    return pd.DataFrame({"path": list("abc")} | columns)


def test_rows_without_a_grade_are_counted_and_the_rest_are_integers():
    with pytest.warns(UserWarning, match="1 row"):
        rows, y = labelled(corpus(G=[0, np.nan, 2]))
    assert (rows.path.tolist(), y.tolist(), y.dtype.kind) == (["a", "c"], [0, 2], "i")


@pytest.mark.parametrize(
    ("values", "cause"),
    [([1, 1, 1], "two classes"), ([0.5, 1, 2], "whole grades"), (["0", "1", "2?"], "also '2")],
)
def test_a_column_that_holds_no_classes_is_refused(values, cause):
    with pytest.raises(ValueError, match=cause):
        labelled(corpus(Score=values), "score")


def test_class_folders_are_not_taken_for_speakers():
    with pytest.raises(ValueError, match="ids are the classes"):
        check_speakers(corpus(speaker=["Well", "Well", "Ill"], label=["well", "well", "ill"]))

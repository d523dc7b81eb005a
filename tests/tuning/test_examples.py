"""The examples of searching and resampling, on a few synthetic voices."""

import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(corpus, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    corpus.drop([3, 6, 7]).to_csv(tmp_path / "manifest.csv", index=False)
    return lambda script, *options: runpy.run_path(str(EXAMPLES / script))["main"](
        [str(tmp_path / "manifest.csv"), "--repeats=1", *options]
    )


def test_a_plain_objective(run):
    study, held_out_auc = run("optuna_objective.py", "--trials=2")
    assert len(study.trials) == 2 and held_out_auc > 0.8


def test_smote_inside_the_folds(run):
    table = run("smote.py", "--neighbours=1").set_index("balancing")
    assert float(table.auc["SMOTE"].split()[0]) > 0.8

"""Each paper's example, on a few synthetic voices."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from skvoice.datasets import make_voices

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinic")
    grades = np.resize([0, 3, 0, 2], 12)
    corpus = make_voices(12, vowels=["a", "i"], duration=0.5, grade=grades, sex="F", folder=folder)
    corpus = corpus.assign(G=corpus.grade, G_mean=corpus.grade)
    corpus = corpus[["path", "speaker", "label", "sex", "vowel", "G", "G_mean"]]
    corpus[corpus.vowel == "a"].to_csv(folder / "a.csv", index=False)
    corpus[:-1].to_csv(folder / "both.csv", index=False)
    return folder


@pytest.fixture
def run(folder, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)

    def run(script, manifest, options=""):
        main = runpy.run_path(str(EXAMPLES / script))["main"]
        return main([str(folder / manifest), "--repeats", "1", *options.split()])

    return run


def values(column):
    return column.str.split().str[0].astype(float)


def test_mekyska(run):
    pvalues, scores = run("mekyska.py", "a.csv", "--repeats 2")
    assert pvalues.columns.tolist() == ["measure", "women", "both"] and len(pvalues) == 36
    assert len(scores) == 4 and values(scores.accuracy).min() > 0.6


def test_moro_velazquez(run):
    scores = run("moro_velazquez.py", "a.csv", "--traits G --folds 2 --features modulation")
    assert scores.voices.tolist() == ["all", "whole mean"]
    assert values(scores.quadratic_kappa).min() > 0


def test_dubuisson(run):
    scores = run("dubuisson.py", "a.csv")
    assert scores.margins.tolist() == [0, 0.2] and values(scores.decided_accuracy).min() > 0.7


def test_abstention(run):
    scores = run("abstention.py", "a.csv", "--accuracy 0.7")
    assert values(scores.coverage)[0] == 1 and values(scores.decided_accuracy).min() > 0.7


def test_henriquez(run):
    rates, vote = run("henriquez.py", "both.csv", "--target G --hidden 3 --alone corr_dim")
    assert rates.columns.tolist() == ["measures", "a", "i"] and len(rates) == 2
    assert values(vote.accuracy)[0] > 0.7


def test_orozco(run):
    scores = run("orozco.py", "both.csv", "--folds 2 --features both --selectors pca")
    assert scores.features.tolist() == ["both", "group delay"] and values(scores.auc)[0] > 0.7

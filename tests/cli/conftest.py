import pytest
from typer.testing import CliRunner

from skvoice.cli import app
from skvoice.datasets import make_voices


@pytest.fixture
def run():
    """Run a command in this process; an exception that reaches the user fails the test."""

    def invoke(*arguments, code=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return invoke


@pytest.fixture
def voices(tmp_path, monkeypatch):
    """A corpus in ``clinic/`` under the working folder."""
    monkeypatch.chdir(tmp_path)
    return make_voices(18, duration=0.3, folder="clinic")

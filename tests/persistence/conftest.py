import pytest

from skvoice.datasets import make_voices
from skvoice.persistence import train

from .support import small_detector


@pytest.fixture(scope="session")
def voices():
    return make_voices(18, duration=0.3)


@pytest.fixture(scope="session")
def model(voices):
    return train(small_detector(), voices.recording, voices.label, speakers=voices.speaker)

import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=20, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    if not os.environ.get("SKVOICE_DATA"):
        pytest.skip("SKVOICE_DATA does not point at the real recordings")
    return Path(os.environ["SKVOICE_DATA"]).resolve()

import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets; tests that ask for it skip where there is none."""
    folder = os.environ.get("SKLEARN_OSH_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("SKLEARN_OSH_DATA does not name a folder of data sets")
    return Path(folder)

from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "yoked", derandomize=True, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("yoked")


@pytest.fixture(scope="session")
def shared_data():
    """Other people's stimuli and results, which cannot ship with the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data in ../shared/data is absent")
    return folder

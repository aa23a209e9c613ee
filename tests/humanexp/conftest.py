import pytest

from tests.factories import make_study


@pytest.fixture
def small_study(tmp_path):
    """Six lists of three tiny blocks."""
    return make_study(tmp_path / "José", shots=(1, 2, 3), block_size=2)

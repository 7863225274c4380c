import pytest

from tests.support.archives import quarrel


@pytest.fixture(scope="session")
def told(server):
    """Its exports are shared, so no test may play in it."""
    return quarrel(server)

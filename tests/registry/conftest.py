import pytest


@pytest.fixture
def home(db, tao_registry, settings):
    return settings.HYDRA_HOME


@pytest.fixture
def snapshot(home):
    """Every file and folder in the data folder."""
    return lambda: {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}

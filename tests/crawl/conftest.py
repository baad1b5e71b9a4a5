import pytest

from tests.support.sites import Docs, client


@pytest.fixture
def docs(site):
    return Docs(site)


@pytest.fixture
def web():
    return client()


@pytest.fixture
def store(tmp_path):
    return tmp_path / "docs.db"

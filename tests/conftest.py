import pytest
from hypothesis import settings

from tests.project import Project
from tests.web import Web

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture
def web():
    web = Web()
    yield web
    web.close()


@pytest.fixture
def project(tmp_path, web):
    return Project(tmp_path, web)

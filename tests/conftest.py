import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from tests.support.postgres import Postgres
from tests.support.project import Project, find_program
from tests.support.web import Web

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture
def web():
    web = Web()
    yield web
    web.close()


def pytest_generate_tests(metafunc):
    if "project" in metafunc.fixturenames and metafunc.definition.get_closest_marker(
        "both_databases"
    ):
        metafunc.parametrize("project", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture
def project(request, tmp_path, web):
    project = Project(tmp_path, web)
    if getattr(request, "param", None) == "postgresql":
        project.settings["AGGREGATOR_DATABASE"] = request.getfixturevalue("postgres").new_database()
    return project


@pytest.fixture(scope="session")
def chromium():
    """The path of an installed Chromium."""
    return find_program("Chromium", "chromium", "chromium-browser", "google-chrome")


@pytest.fixture
def browser(chromium):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )
        yield browser
        browser.close()

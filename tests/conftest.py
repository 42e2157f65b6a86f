import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from tests.project import Project, find_program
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

"""Keys that are too long for PostgreSQL, and rows of the queue that are damaged."""

import random
import string

import pytest

from tests.support.postgres import on_postgres
from tests.support.web import page


@on_postgres
def test_a_long_key_stops_nothing(web, project):
    name = "".join(random.Random(0).choices(string.ascii_lowercase, k=3000))
    web.add("a.test", {"/": page("甲", f'{name} <a href="http://cnblogs.com/{name}">友</a>')})
    project.crawl("a.test", depth=0)
    project.sql(f"UPDATE listings SET title_words = '[\"{name}\"]'")
    project.run("curate", "star", "a.test")
    assert "a.test" in project.run("search", "a.test").stdout


@pytest.mark.parametrize(
    "change",
    [
        "sites SET home = 'nonsense'",
        "readings SET validators = '{'",
        "curation SET added = '['",
    ],
)
def test_a_crawl_reports_a_damaged_row(web, project, change):
    web.site("a.test", text="围棋")
    project.crawl("a.test")
    project.run("curate", "star", "a.test")
    project.sql(f"UPDATE {change}")
    web.site("a.test", text="园艺")
    assert "of a.test can't be read" in project.crawl(refresh_days=0, status=1).stderr
    assert list(project.sites) == ["a.test"]

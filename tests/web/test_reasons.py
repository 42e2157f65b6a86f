"""Statuses' details and skip reasons in the Chinese pages."""

import pytest

from aggregator.pages.reasons import CHINESE, translate_reason
from aggregator.store.directory import health
from tests.support.project import ROOT
from tests.support.serving import ask, fill, serving


@pytest.mark.parametrize(
    ("reason", "chinese"),
    [
        ("HTTP 404; not published until it is back", "HTTP 404; 恢复之前不会发布"),
        ("couldn't check: turns crawlers away (HTTP 403)", "无法检查: 拒绝爬虫访问 (HTTP 403)"),
        ("redirects to b.test/~{0}: a gambling site", "跳转到 b.test/~{0}: 赌博网站"),
        ("another site now: Cheap (and fast): {x}", "已变成另一个站点: Cheap (and fast): {x}"),
        ("a common host, which is crawled only as a seed", "常见的大型站点, 只有作为种子才会抓取"),
    ],
)
def test_each_phrase_is_translated(reason, chinese):
    assert translate_reason(reason, "zh") == chinese
    assert translate_reason(reason, "en") == reason


def test_the_crawl_still_says_what_is_translated():
    sources = (path for path in (ROOT / "aggregator").rglob("*.py") if path.name != "reasons.py")
    code = "".join(path.read_text("utf-8") for path in sources)
    parts = {part.strip() for phrase in CHINESE for part in phrase.split("{}")}
    assert {part for part in parts if part not in code} <= {"connection refused"}  # the system's


def test_the_keepers_pages_have_them(project):
    fill(project, {"domain": "a.test"}, {"domain": "b.test"})
    project.sql("DELETE FROM listings WHERE site = 2")
    project.sql("UPDATE sites SET reason = 'a login page' WHERE id = 2")
    with project.database() as db, db.transaction():
        health.note_replaced(db, 1, "a gambling site", holds=True)
    with serving(project) as address:
        for path, english in [
            ("/trouble", "a gambling site"),
            ("/site/a.test", "a gambling site"),
            ("/progress", "a login page"),
            ("/site/b.test", "a login page"),
        ]:
            assert CHINESE[english] in ask(address, path, Accept_Language="zh").text, path
            assert english in ask(address, path).text, path

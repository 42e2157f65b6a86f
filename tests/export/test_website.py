"""The static website, in a real browser."""

import mimetypes
from urllib.parse import quote, unquote

import pytest
from lxml import html
from playwright.sync_api import expect

from aggregator.models.site import Site
from aggregator.store.directory.listings import save_unvisited
from tests.support.web import Answer
from tests.support.website import texts_in

HOSTILE = "</script><img src=x onerror=alert(1)> {{ 7 * 7 }}"


def add_site(db, domain, title, *words, url=None):
    record = Site(
        domain=domain, url=url or f"https://{domain}/", title=title, description="", language="zh",
        keywords=[{"word": word, "count": 1, "score": 1.0} for word in words], title_words=[], links=[],
        kind="other", subjects=[], last_posted=None,
        feeds=[], depth=0, found_on=None, fetched_at="2026-01-01T00:00:00Z", rendered=False, starred=False, note="",
    )  # fmt: skip
    save_unvisited(db, record, ([]))


@pytest.fixture
def website(web, project):
    web.site("a.test", "b.test", title="机器学习手记", text="机器学习与 Python")
    web.site("b.test", title="機器學習與攝影", text="機器學習，攝影，熊猫")
    project.crawl("a.test")
    with project.database() as db:
        add_site(
            db,
            "odd.test",
            HOSTILE,
            "C#",
            ".NET",
            "../../up",
            "<b>",
            "50%?",
            url="javascript:alert(1)",
        )
        for n in range(130):
            add_site(db, f"go{n}.test", f"棋手 {n}", "围棋")
    project.run("curate", "star", "b.test")
    project.run("curate", "describe", "b.test", "值得一读")
    project.run("curate", "add-topic", "b.test", "天文")
    project.run("export", "html")
    return project.output / "html"


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize("place", ["file", "sub-path"])
def test_searching_and_browsing(web, website, browser, place):
    root = f"{website.as_uri()}/"
    if place == "sub-path":
        root = web.url("127.0.0.1", "/repo/")
        for path in files_in(website):
            answer = Answer(
                path.read_bytes(), headers={"Content-Type": mimetypes.guess_type(path)[0]}
            )
            web.add("127.0.0.1", {quote(f"/repo/{path.relative_to(website)}"): answer})
    page = browser.new_page(viewport={"width": 360, "height": 700}, locale="zh-TW")
    asked, problems = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.goto(f"{root}index.html")
    expect(page.get_by_role("heading", name="谁在写些什么")).to_be_visible()
    page.get_by_role("button", name="English").click()

    box, found = page.get_by_role("searchbox"), page.locator("#results .domain")
    expected = {"学习": ["b", "a"], "攝影 机器": ["b"], "ＰＹＴＨＯＮ": ["a"], "值得": ["b"], '"(*': [], "c#": ["odd"]}  # fmt: skip
    for query, names in expected.items():
        box.fill(query)
        expect(found).to_have_text([f"{name}.test" for name in names])
    page.locator("#results").get_by_role("link", name=HOSTILE).click()
    expect(page.locator("h1")).to_have_text(HOSTILE)
    assert page.title() == f"{HOSTILE} · 目录"
    assert not page.locator("img, [href^=javascript]").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("link", name="C#").click()
    expect(page.locator("h1")).to_have_text("C#")

    box.fill("圍棋")
    box.press("Enter")
    expect(found).to_have_count(20)
    page.get_by_role("button", name="Show more").click()
    expect(found).to_have_count(40)

    box.fill("天文")
    page.locator("#results").get_by_role("link", name="機器學習與攝影").click()
    expect(page.locator("h1")).to_have_text("機器學習與攝影 ★")
    expect(page.locator("main")).to_contain_text("值得一读")
    expect(page.locator("#links-in h3")).to_have_text(["机器学习手记"])
    assert all(url.startswith(root) for url in asked)
    assert not problems


@pytest.mark.both_databases
def test_every_page_is_reached_and_none_is_left_over(project, website):
    def reached():
        seen, waiting = set(), [website / "index.html"]
        while waiting:
            if (path := waiting.pop()) not in seen:
                seen.add(path)
                links = html.fromstring(path.read_bytes()).xpath("//a/@href")
                waiting += [
                    (path.parent / unquote(link)).resolve()
                    for link in links
                    if "://" not in link and link.endswith(".html")
                ]
        return seen

    assert reached() == set(website.rglob("*.html"))
    assert (website / "topics/围棋,2.html").exists()
    first = html.fromstring((website / "all/sites.html").read_bytes()).find_class("domain")[0]
    assert first.text == "b.test", "starred sites come first"

    mine = [website / "CNAME", website / "sites/mine.html"]
    for path in mine:
        path.write_text("Mine")
    project.run("curate", "hide", "b.test", *(f"go{n}.test" for n in range(20)))
    project.run("export", "html")
    assert reached() == set(website.rglob("*.html")) - set(mine)
    assert [path.read_text() for path in mine] == ["Mine", "Mine"]
    for path, text in texts_in(website).items():
        assert "b.test" not in text
        if path.name != "vocabulary.js":  # which has the packaged names of topics
            assert "天文" not in text

"""What the static site says of itself, and what it has for other programs."""

import json
from base64 import b64decode
from datetime import datetime

import fastfeedparser
import pytest
from lxml import etree, html
from playwright.sync_api import expect
from scrapy.settings import Settings

from aggregator import config, limits
from aggregator.errors import InputError
from aggregator.export.website import Website
from aggregator.pages.masthead import Masthead
from aggregator.store.db.database import Database
from aggregator.store.directory.curate import curate
from tests.support.searchable import add_site, days_ago, post
from tests.support.serving import ask, serving
from tests.support.website import text_of, texts_in

HOSTILE = "\"'><img src=x onerror=alert(1)> &#39; R&D \\"
BLOGS = {
    "a": {"title": "甲站", "written": [post("晨雾", 2, "山里的早晨", ["摄影"]), post("无日期", None)]},
    "b": {"title": HOSTILE, "written": [post(HOSTILE + "\x01\uffff", 2) | {"url": "https://b.test/?a=1&b=');alert(1)//&#39;&apos;\\"}]},
    "c": {"title": "丙站", "written": [post("脚本", 1) | {"url": "javascript:alert(1)"}]},
    "d": {"title": "丁站"},
}  # fmt: skip


def fill(db, names=BLOGS):
    ids = [
        add_site(db, name, "摄影", "C#", subjects=["life"], feeds=[f"https://{name}.test/f"], **BLOGS[name])
        for name in names
    ]  # fmt: skip
    with db.transaction():
        pairs = [(one, other) for one in ids for other in ids if one != other]
        db.run_many("INSERT INTO links (source, target) VALUES (?, ?)", pairs)


@pytest.fixture
def db(project):
    project.output.mkdir()
    with project.database() as db:
        fill(db)
        yield db


@pytest.fixture
def site(db, project):
    Website(db, project.output / "html").write()
    return project.output / "html"


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_the_pages_have_the_keepers_title_and_address(project, db):
    title, url = '友邻 <b>"', "https://me.example/友/"
    project.settings |= {"AGGREGATOR_TITLE": title, "AGGREGATOR_ABOUT": "常读的\n博客", "AGGREGATOR_URL": url[:-1]}  # fmt: skip
    project.run("export", "html")
    folder, url = project.output / "html", url.replace("友", "%E5%8F%8B")
    for name, path, heading in [("index.html", "", title), ("topics/c#.html", "topics/c%23.html", f"C# · {title}")]:  # fmt: skip
        page = html.fromstring((folder / name).read_bytes())
        tags = {tag.get("property"): tag.get("content") for tag in page.iter("meta")}
        assert (page.get("lang"), page.findtext(".//title")) == ("zh-Hans", heading)
        assert (tags["og:site_name"], tags["og:description"]) == (title, "常读的 博客")
        assert page.xpath("//link[@rel='canonical']/@href") == [tags["og:url"]] == [url + path]
        for file in ("atom.xml", "feeds.opml"):
            assert {"link", "a"} == {a.tag for a in page.xpath("//*[@href=$to]", to="../" * name.count("/") + file)}  # fmt: skip
    assert (
        etree.parse(folder / "atom.xml").find("{*}link[@rel='self']").get("href")
        == f"{url}atom.xml"
    )
    assert etree.parse(folder / "feeds.opml").findtext("head/title") == title
    with serving(project) as address:
        assert html.fromstring(ask(address, "/").text).findtext(".//h1") == title


@pytest.mark.parametrize(
    ("name", "value"),
    [("TITLE", "长" * 101), ("ABOUT", "长" * 501)]
    + [("URL", url) for url in ("me.example", "javascript:x", "https://", "https://a.example/?b", "https://a.example/#b", "https://me:pw@a.example/", "https://a.example/b c")],
)  # fmt: skip
def test_a_wrong_setting_is_named(name, value):
    with pytest.raises(InputError, match=f"^AGGREGATOR_{name} "):
        config.masthead(Settings({f"AGGREGATOR_{name}": value}))


def test_the_feed(site):
    feed = etree.parse(site / "atom.xml").getroot()
    assert feed.tag == "{http://www.w3.org/2005/Atom}feed"
    assert feed.findtext("{*}id").startswith("urn:uuid:")
    for element in (feed, *feed.findall("{*}entry")):
        assert [len(element.findall(f"{{*}}{name}")) for name in ("id", "title", "updated")] == [1, 1, 1]  # fmt: skip
        assert element.findtext("{*}updated") == f"{days_ago(2)}T12:00:00Z"
    assert [title.text for title in feed.findall("{*}entry/{*}title")] == ["晨雾", HOSTILE]
    first = fastfeedparser.parse((site / "atom.xml").read_bytes()).entries[0]
    assert (first.link, first.author, first.description) == (
        "https://a.test/0",
        "甲站",
        "山里的早晨",
    )
    assert b"canonical" not in (site / "index.html").read_bytes()


def test_the_friend_circle_file(site):
    data = json.loads((site / "all.json").read_bytes())
    assert data["statistical_data"] == {
        "friends_num": 4, "active_num": 3, "error_num": 1, "article_num": 2, "last_updated_time": f"{days_ago(2)} 00:00:00",
    }  # fmt: skip
    first = data["article_data"][0]
    assert [first[key] for key in ("floor", "title", "author", "link", "updated")] == [1, "晨雾", "甲站", "https://a.test/0", days_ago(2)]  # fmt: skip
    assert datetime.strptime(first["created"], "%Y-%m-%d %H:%M")
    assert (
        etree.fromstring(b64decode(first["avatar"].partition(",")[2])).findtext("{*}text") == "甲"
    )


def test_a_widget_that_escapes_nothing_shows_text_as_text(site, browser):
    article = json.loads((site / "all.json").read_bytes())["article_data"][1]
    page = browser.new_page()
    page.set_content(
        """<p title="{title}" onclick="window.got = ['{link}', '{author}']">{title}</p><img src="{avatar}">""".format(**article)
    )  # fmt: skip
    page.locator("p").click()
    assert page.evaluate("got") == [article["link"], article["author"]]
    assert page.inner_text("p") == page.get_attribute("p", "title") == article["title"]
    assert "R&D" in article["title"]
    assert article["link"].startswith("https://b.test/?a=1&b=")
    assert page.locator("img").evaluate("image => image.naturalWidth")


def test_another_programs_file_is_not_overwritten(db, tmp_path):
    theirs = '{"statistical_data":{"friends_num":1,"last_updated_time":""},"article_data":[]}'
    (tmp_path / "all.json").write_text(theirs)
    with pytest.raises(InputError, match=r"all\.json was not written by Aggregator"):
        Website(db, tmp_path).write()
    assert (tmp_path / "all.json").read_text() == theirs


def test_a_random_blog_in_the_directorys_language(site, browser):
    page = browser.new_page(locale="fr-FR")
    page.goto((site / "index.html").as_uri())
    first = page.locator("#random .domain").inner_text()
    page.get_by_role("button", name="换一个").click()
    expect(page.locator("#random .domain")).not_to_have_text(first)
    domain = page.locator("#random .domain").inner_text()
    page.locator("#random h3 a").click()
    expect(page.locator(".profile .domain")).to_have_text(domain)


def test_the_order_of_the_crawl_changes_no_file(site, tmp_path):
    with Database(tmp_path / "other.db") as other:
        fill(other, reversed(BLOGS))
        Website(other, tmp_path / "other").write()
    assert contents(tmp_path / "other") == contents(site)


def test_a_visit_or_a_note_touches_no_file(db, site):
    def times():
        return {path: path.stat().st_mtime_ns for path in site.rglob("*") if path.is_file()}

    before = times()
    with db.transaction():
        db.run("UPDATE listings SET fetched_at = '2030-01-01T00:00:00Z'")
        db.run("UPDATE sites SET status = 'dormant'")
    curate(db, "a.test", "note", "欠我五百")
    Website(db, site).write()
    assert times() == before


def test_no_file_keeps_a_site_that_is_no_longer_shown(db, site):
    for name in BLOGS:
        curate(db, f"{name}.test", "hide")
        Website(db, site, Masthead("友邻")).write()
        assert not [path for path, text in texts_in(site).items() if f"{name}.test" in text]
    assert json.loads((site / "all.json").read_bytes())["article_data"] == []


def test_the_feed_has_a_whole_week_of_a_daily_blogger(db, project, monkeypatch):
    add_site(db, "daily", "摄影", written=[post(f"第{day}天", day) for day in range(1, 15)])
    monkeypatch.setattr(limits, "FEED_POSTS", 5)
    Website(db, project.output / "html").write()
    titles = etree.parse(project.output / "html/atom.xml").findall("{*}entry/{*}title")
    assert [t.text for t in titles if t.text.endswith("天")] == [f"第{n}天" for n in range(1, 10)]


def test_readers_are_told_of_a_site_that_is_down(db, project):
    with db.transaction():
        db.run("UPDATE listings SET kind = 'blog'")
        for name, status in {"a": "failing", "b": "closed", "c": "dormant"}.items():
            db.run("UPDATE sites SET status = ? WHERE domain = ?", status, f"{name}.test")
    Website(db, folder := project.output / "html").write()
    page = html.fromstring((folder / "all/sites.html").read_bytes())
    badges = page.xpath("//*[starts-with(@class, 'badge ')]/*[@class='en']/text()")
    assert sorted(badges) == ["Closed", "Failing"]
    assert json.loads(text_of(folder / "search/random-0.js")) == [2, 3], "c.test and d.test"

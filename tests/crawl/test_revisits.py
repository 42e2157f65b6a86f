"""A revisit of an unchanged web downloads nothing again."""

import zlib

import pytest

from tests.support.web import Answer, page, redirect

PROSE = "".join(f"<p>第{n}天烤了面包，又炖了一锅红烧肉，做法都记在这里。</p>" for n in range(20))
MENU = '<a href="tags/">标签</a><a href="links/">友链</a><a href="about/">关于</a>'
HEAD = '<link rel="alternate" type="application/rss+xml" href="feed">'
ITEM = "<item><title>面包</title><link>bread</link><pubDate>2024-05-01</pubDate></item>"
FEED = f"<rss><channel>{ITEM}</channel></rss>"


@pytest.fixture
def downloads():
    return []


@pytest.fixture
def cached(downloads):
    """Makes a route that honours its ETag, and notes in `downloads` each body that it sends."""

    def cached(body):
        tag = f'"{zlib.crc32(body.encode())}"'

        def route(request):
            if request.headers.get("If-None-Match") == tag:
                return Answer(status=304)
            downloads.append(body)
            return Answer(body, headers={"ETag": tag})

        return route

    return cached


def test_only_what_has_changed_is_downloaded(web, project, cached, downloads):
    def home(name):
        return cached(page(name, MENU + PROSE, HEAD))

    feed, other = cached(FEED), cached(page("其他", PROSE))
    sites = {
        "whole.test": {"/": home("甲"), "/feed": feed, "/tags/": other, "/links/": other},
        "bare.test": {"/": home("乙"), "/feed": feed},
        "moved.test": {"/": redirect("/home"), "/home": home("丙"), "/feed": redirect("/f"), "/f": feed},
        "broken.test": {"/": home("丁")},
        "listed.test": {"/": home("戊"), "/feed": feed},
        "folder.test": {"/blog/": home("己"), "/blog/feed": feed},
    }  # fmt: skip
    for host, routes in sites.items():
        web.add(host, routes)

    def crawl(listed_feed):
        rows = {host: f"{web.url(host)}," for host in sites}
        rows["listed.test"] += listed_feed
        rows["folder.test"] = web.url("folder.test", "/blog/") + ","
        (project.folder / "list.csv").write_text("\n".join(["url,feed", *rows.values()]))
        downloads.clear()
        project.crawl(members="list.csv", refresh_days=0)
        query = "SELECT domain FROM readings JOIN sites ON id = site WHERE feed_trouble != ''"
        return {domain for (domain,) in project.sql(query)}

    gone = web.url("listed.test", "/gone")
    assert crawl(gone) == {"broken.test", "listed.test"}
    assert len(project.sites) == len(sites)
    assert crawl(gone) == {"broken.test", "listed.test"}
    assert downloads == []
    web.add("broken.test", {"/feed": feed})
    assert crawl("") == set()
    assert project.sites["broken.test"]["last_posted"] == "2024-05-01"


def listing(title, folder):
    posts = (f'<h2><a href="{folder}2024/05/0{n}/x/">{title}{n}</a></h2>' for n in (3, 2, 1))
    return page(title, "".join(posts) + PROSE)


def link_to_folders(web, cached, *places):
    links = "".join(f'<a href="{web.url(host, path)}">友</a>' for host, path in places)
    web.add("a.test", {"/": cached(page("甲", links))})


@pytest.mark.both_databases
def test_a_section_is_downloaded_again_only_if_what_shows_it_changes(
    web, project, cached, downloads
):
    link_to_folders(web, cached, ("b.test", "/house/"), ("c.test", "/blog/"), ("d.test", "/diary/"))
    web.add("b.test", {"/": cached(page("乙", PROSE)), "/house/": cached(page("房子", PROSE))})
    web.add("c.test", dict.fromkeys(["/", "/blog/"], cached(listing("丙", "/blog/"))))
    no_posts = cached("<rss><channel><title>丁</title></channel></rss>")
    web.add("d.test", {"/": cached(page("丁", PROSE)), "/diary/feed": no_posts})
    web.add("d.test", {"/diary/": cached(page("日记", PROSE, HEAD))})
    project.crawl("a.test")
    hosts = {"a.test", "b.test", "c.test", "d.test"}
    for _ in range(2):
        downloads.clear()
        project.crawl(refresh_days=0)
        assert (set(project.sites), downloads) == (hosts, [])

    web.add("b.test", {"/house/": cached(listing("盖房", "/house/"))})
    web.add("c.test", {"/": cached(listing("别人", "/other/"))})
    web.add("d.test", {"/diary/feed": cached(FEED)})
    project.crawl(refresh_days=0)
    assert set(project.sites) == hosts | {"b.test/house", "c.test/blog", "d.test/diary"}


def test_a_section_that_rests_on_an_unread_feed_is_judged_again(web, project, cached):
    link_to_folders(web, cached, ("b.test", "/blog/"))
    web.add(
        "b.test", {"/": cached(page("作品", PROSE, HEAD)), "/blog/": cached(page("随笔", PROSE))}
    )
    web.add("b.test", {"/feed": cached("<rss><channel><title>空</title></channel></rss>")})
    project.crawl("a.test", posts=0)
    assert set(project.sites) == {"a.test", "b.test"}
    project.crawl(refresh_days=0, posts=20)
    assert set(project.sites) == {"a.test", "b.test", "b.test/blog"}

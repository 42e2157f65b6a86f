"""A revisit of an unchanged web downloads nothing again."""

import zlib

from tests.support.web import Answer, page, redirect

PROSE = "".join(f"<p>第{n}天烤了面包，又炖了一锅红烧肉，做法都记在这里。</p>" for n in range(20))
MENU = '<a href="tags/">标签</a><a href="links/">友链</a><a href="about/">关于</a>'
HEAD = '<link rel="alternate" type="application/rss+xml" href="feed">'
ITEM = "<item><title>面包</title><link>bread</link><pubDate>2024-05-01</pubDate></item>"
FEED = f"<rss><channel>{ITEM}</channel></rss>"


def test_only_what_has_changed_is_downloaded(web, project):
    downloads = []

    def cached(body):
        tag = f'"{zlib.crc32(body.encode())}"'

        def route(request):
            if request.headers.get("If-None-Match") == tag:
                return Answer(status=304)
            downloads.append(body)
            return Answer(body, headers={"ETag": tag})

        return route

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

"""The feed that the list of members gives, and feeds that are broken."""

import zlib

from tests.support.web import Answer, page

PROSE = "".join(f"<p>第{n}天烤了面包，又炖了一锅红烧肉，做法都记在这里。</p>" for n in range(20))


def cached(body):
    tag = f'"{zlib.crc32(body.encode())}"'

    def route(request):
        is_same = request.headers.get("If-None-Match") == tag
        return Answer("" if is_same else body, 304 if is_same else 200, {"ETag": tag})

    return route


def feed(title, year=2026):
    item = f"<title>{title}</title><link>/{title}</link><pubDate>5 Jan {year} 10:00 GMT</pubDate>"
    return cached(
        f'<rss version="2.0"><channel><title>甲</title><item>{item}</item></channel></rss>'
    )


def test_listed_and_broken_feeds(web, project):
    head = '<link rel="alternate" type="application/rss+xml" href="/found">'
    names = ["listed", "wrong", "breaks", "mended", "linked"]
    for name in names:
        home = page(name, f'{PROSE}<a href="/found">RSS</a>', "" if name == "linked" else head)
        routes = {"/": cached(home), "/found": feed("found"), "/own": feed("own", 2020)}
        web.add(f"{name}.test", routes)
    web.add("mended.test", {"/found": cached(page("A page"))})

    def crawl(**feeds):
        rows = [f"{web.url(f'{n}.test')},{web.url(f'{n}.test', feeds[n]) if n in feeds else ''}" for n in names]  # fmt: skip
        (project.folder / "list.csv").write_text("\n".join(["url,feed", *rows]))
        project.crawl(members="list.csv", refresh_days=0)
        stored = project.sql("SELECT domain, feed_trouble FROM readings JOIN sites ON id = site")
        return {site[:-5]: trouble.rpartition(": ")[2] for site, trouble in stored if trouble}

    assert crawl(wrong="/gone") == {"wrong": "HTTP 404", "mended": "not a feed"}
    web.add("mended.test", {"/found": feed("found")})
    for host in ("breaks.test", "linked.test"):
        del web.routes[host]["/found"]
    for _ in range(2):
        broken = dict.fromkeys(["wrong", "breaks", "linked"], "HTTP 404")
        assert crawl(listed="/own", wrong="/gone") == broken
    assert project.sites["listed.test"]["feeds"][0] == web.url("listed.test", "/own")
    assert project.sites["wrong.test"]["feeds"] == [web.url("wrong.test", "/found")]

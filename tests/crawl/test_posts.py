"""Finding a site's feeds and posts, and finding them again."""

import zlib

import pytest

from aggregator.crawl.feed_links import archive_page, feed_candidates, guessed_feeds
from aggregator.crawl.links import Page
from aggregator.crawl.post_links import posts_of_feed, posts_of_page
from aggregator.store.directory.posts import recall
from aggregator.text.document import Entry, Zone
from aggregator.text.feeds import Feed
from aggregator.text.markup import parse_html
from aggregator.urls import parse_url
from tests.support.web import Answer, page, redirect

OLD = ("胶片冲洗笔记", "/old/", "2019-03-04")
NEW = ("暗房放大入门", "/new/", "2024-05-06")
NEWER = ("黑白相纸比较", "/newer/", "2024-07-08")


def rss(*posts):
    items = "".join(
        f"<item><title>{title}</title><link>{link}</link><pubDate>{day}</pubDate>"
        f"<description>关于{title}</description><category>摄影</category></item>"
        for title, link, day in posts
    )
    return f"<rss><channel>{items}</channel></rss>"


def announce(*hrefs):
    return "".join(f'<link rel="alternate" type="application/rss+xml" href="{h}">' for h in hrefs)


def listing(*posts):
    return "".join(
        f'<article><h2><a href="{link}">{title}</a></h2><time>{day}</time></article>'
        for title, link, day in posts
    )


def tagged(body):
    """A route that answers conditional requests, and notes its statuses."""
    tag = f'"{zlib.crc32(body.encode())}"'

    def answer(request):
        is_same = request.headers.get("If-None-Match") == tag
        answer.statuses.append(304 if is_same else 200)
        return Answer(status=304) if is_same else Answer(body, headers={"ETag": tag})

    answer.statuses = []
    return answer


def home_page(body="", head="", at="https://a.test/"):
    return Page(parse_url(at), parse_html(page("甲", body, head)))


def posts(project, domain):
    lines = project.lines("posts.jsonl")
    return [(post["title"], post["date"]) for post in lines if post["domain"] == domain]


def passages(project):
    with project.database() as db:
        sites = db.rows("SELECT domain, id FROM sites")
        return {domain: recall(db, site).passages for domain, site in sites}


def shown(*wanted):
    return [(title, day) for title, _, day in wanted]


@pytest.mark.parametrize(
    ("home", "expected"),
    [
        (home_page(head=announce("/tags/a/feed", "/comments/feed/", "/f")), ["https://a.test/f", "https://a.test/tags/a/feed"]),
        (home_page(head='<link type="application/rss+xml" title="甲 » 评论 Feed" href="/c">'), []),
        (home_page(head=announce("http://localhost:4000/f")), ["https://a.test/f"]),
        (home_page(head=announce("http://old.test/f")), ["https://a.test/f", "http://old.test/f"]),
        (home_page(head=announce("https://feeds.feedburner.com/a")), ["https://feeds.feedburner.com/a"]),
        (home_page('<a href="/s" title="RSS"></a><a href="/how">How I use RSS</a>'), ["https://a.test/s"]),
        (home_page("".join(f'<a href="//{n}.test/{n}.rss">RSS</a>' for n in "bcd")), []),
        (home_page(head='<meta name="generator" content="SEO"><meta name="generator" content="WordPress 6">'), ["https://a.test/feed/"]),
        (home_page('<a href="https://hexo.io/">Hexo</a>', at="https://a.test/blog/"), ["https://a.test/blog/atom.xml"]),
        (home_page(at="https://medium.com/@a"), ["https://medium.com/feed/@a"]),
        (home_page(at="https://a.substack.com/"), ["https://a.substack.com/feed"]),
    ],
)  # fmt: skip
def test_where_a_feed_is_looked_for(home, expected):
    candidates = [*feed_candidates(home, []), *guessed_feeds(home, [])]
    assert [str(candidate.url) for candidate in candidates] == expected


def test_the_archive_is_preferred_to_other_lists():
    links = '<a href="/blog/">Blog</a><a href="/tags/archive/">archive</a><a href="/all">归档</a>'
    assert archive_page(home_page(links)).path == "/all"
    assert archive_page(home_page('<a href="//b.test/archives/">归档</a>')) is None


@pytest.mark.parametrize(
    ("named", "href", "linked", "expected"),
    [
        ("", "p/1?id=2&utm_source=rss#more", "", "https://a.test/p/1?id=2"),
        ("", "/#note-1", "", "https://a.test/#note-1"),
        ("", "http://localhost:1313/p/", "", "https://a.test/p/"),
        ("http://old.test", "http://old.test/p/", "", "https://a.test/p/"),
        ("http://old.test/blog/", "http://old.test/blog/p/", "/p/", "https://a.test/p/"),
        ("https://a.test/", "https://news.test/p/", "", "https://news.test/p/"),
        ("https://blog.a.test/", "https://blog.a.test/p/", "//blog.a.test/p/", "https://blog.a.test/p/"),
        ("", "/posts/search/", "", "https://a.test/posts/search/"),
        ("", "javascript:alert(1)", "", None),
        ("", "/about/", "", None),
        ("", "/tags/go/", "", None),
    ],
)  # fmt: skip
def test_where_an_entry_leads(named, href, linked, expected):
    home = home_page(f'<a href="{linked}">→</a>')
    found = posts_of_feed(Feed(named, [Entry(href, "甲")]), home.resolve("/f"), home, "a.test")
    assert [post["url"] for post in found] == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("host", "link", "expected"),
    [
        ("www.a.test", "", "www.a.test"),
        ("blog.a.test", "", "blog.a.test"),
        ("example.com", "", "a.test"),
        ("b.test", '<a href="https://b.test/">甲</a>', "b.test"),
        ("b.test", '<a href="https://b.test/about/">关于</a>', "b.test"),
        ("b.test", '<a href="https://b.test/">老王</a>', None),
        ("b.test", "", None),
    ],
)
def test_a_list_of_full_addresses_may_be_of_another_sites_posts(host, link, expected):
    listed = [(title, f"https://{host}{path}", day) for title, path, day in (NEW, OLD)]
    home = home_page(link + listing(*listed))
    hosts = [parse_url(post["url"]).host for post in posts_of_page(home, home, "a.test")]
    assert hosts == ([expected] * 2 if expected else [])


def test_an_undated_page_above_the_posts_is_none_of_them():
    listed = [
        Entry("/posts/a/", "甲", "2024-05-01"),
        Entry("/posts/b/", "乙"),
        Entry("/now/", "丙"),
    ]
    home = home_page()
    found = posts_of_feed(Feed("", listed), home.resolve("/f"), home, "a.test")
    assert [post["title"] for post in found] == ["甲", "乙"]


def test_feeds_that_work_and_posts_from_pages(web, project):
    feed = rss(("置顶", "/top/", "2099-01-01"), OLD, NEW)
    built = [(title, link, "2025-01-02") for title, link, _ in (NEWER, NEW, OLD)]
    routes = {
        "built": {"/": page("庚", listing(*built), announce("/f")),
                  "/f": rss(*((title, link, f"{day}T10:20:30Z") for title, link, day in built))},
        "twins": {"/": page("甲", head=announce("/gone", "/atom.xml", "/rss.xml", "/same", "/notes")),
                  "/atom.xml": feed, "/same": feed, "/notes": rss(("短评", "/n/", "2024-05-07"))},
        "header": {"/": Answer(page("乙"), headers={"Link": '</f>; rel=alternate; type="application/atom+xml"'}),
                   "/f": redirect("/g"), "/g": rss(NEW)},
        "stale": {"/": page("丙", head=announce("/c", "/old", "/f")), "/old": rss(OLD), "/f": rss(NEW),
                  "/c": rss(("评", "/new/#comment-1", "2024-08-01"))},
        "outgrown": {"/": page("丁", listing(NEWER, NEW, OLD), announce("/f")), "/f": rss(OLD)},
        "archive": {"/": page("戊", '<a href="/archives/">归档</a>'),
                    "/archives/": page("归档", listing(NEWER, NEW, OLD))},
        "friendly": {"/": page("己", f'<a href="{web.url("feeds.b.test", "/f")}">RSS</a>')},
    }  # fmt: skip
    for name, pages in routes.items():
        web.add(f"{name}.test", pages)
    web.add("feeds.b.test", {"/f": rss(("别人的", "http://b.test/p/", "2024-01-01"))})
    project.crawl(*(f"{name}.test" for name in routes), depth=0)
    found = {
        name.removesuffix(".test"): ([parse_url(f).path for f in site["feeds"]], site["last_posted"])
        for name, site in project.sites.items()
    }  # fmt: skip
    assert found == {
        "built": (["/f"], None),
        "twins": (["/atom.xml", "/notes"], NEW[2]),
        "header": (["/f"], NEW[2]),
        "stale": (["/f", "/old"], NEW[2]),
        "outgrown": (["/f"], NEWER[2]),
        "archive": ([], NEWER[2]),
        "friendly": ([], None),
    }
    assert posts(project, "twins.test") == [*shown(NEW, OLD), ("置顶", None)]
    for domain in ("outgrown.test", "archive.test"):
        assert posts(project, domain) == shown(NEWER, NEW, OLD)
    assert not web.asked("twins.test", "/rss.xml")
    assert passages(project)["header.test"] == [
        (Zone.POST_TITLE, NEW[0]),
        (Zone.POST_SUMMARY, f"关于{NEW[0]}"),
        (Zone.POST_TAG, "摄影"),
    ]


def test_revisits_lose_nothing_and_download_nothing_twice(web, project):
    names = ["same.test", "bare.test", "failing.test", "gone.test", "posting.test"]
    for name in names:
        home = page(name, head=announce("/f"))
        web.add(name, {"/": home if name == "bare.test" else tagged(home)})
        web.add(name, {"/f": tagged(rss(NEW, OLD, ("更早的", "/older/", "2018-01-01")))})
    project.crawl(*names, posts=2)
    before, ranked = project.sites, passages(project)
    web.add("failing.test", {"/f": Answer(status=503)})
    web.add("gone.test", {"/f": Answer(status=404)})
    edited = ("暗房放大入门（修订）", web.url("posting.test", "/new?utm_medium=feed"), "2024-09-01")
    web.add("posting.test", {"/f": tagged(rss(edited, NEWER))})
    project.crawl(refresh_days=0)

    after = project.sites
    before["gone.test"]["feeds"] = []
    for name in names[:-1]:
        assert after[name] | {"fetched_at": ""} == before[name] | {"fetched_at": ""}
        assert posts(project, name) == shown(NEW, OLD)
        assert passages(project)[name] == ranked[name]
    assert posts(project, "posting.test") == [*shown(NEWER), (edited[0], NEW[2])]
    assert after["posting.test"]["last_posted"] == NEWER[2]
    statuses = [web.routes[name]["/f"].statuses for name in (*names[:2], "posting.test")]
    assert statuses == [[200, 304], [200, 304], [200]]


def test_a_visit_of_many_pages_has_the_lists_of_those_that_it_read(web, project):
    tags = "".join(
        f'<a href="/tags/{n}/">{tag}</a>' for n, tag in enumerate(["胶片", "暗房", "相纸"])
    )
    web.add("a.test", {"/": page("甲", '<a href="/archives">归档</a><a href="/tags/">标签</a>')})
    web.add("a.test", {"/archives": redirect("/archives/"), "/tags/": page("标签", tags)})
    web.add("a.test", {"/archives/": page("归档", listing(NEWER, NEW, OLD))})
    project.crawl("a.test", pages=5)
    assert posts(project, "a.test") == shown(NEWER, NEW, OLD)
    assert "暗房" in dict(passages(project)["a.test"])[Zone.TAG_PAGE]
    assert len(web.asked(path="/archives/")) == len(web.asked(path="/tags/")) == 1


def test_no_posts_are_wanted(web, project):
    home = page("甲", '<a href="/archives/">归档</a><a href="/tags/">标签</a>', announce("/f"))
    web.add("a.test", {"/": tagged(home), "/f": tagged(rss(NEW))})
    project.crawl("a.test")
    web.add("b.test", web.routes["a.test"] | {"/": home.replace("甲", "乙")})
    web.hits.clear()
    project.crawl("a.test", "b.test", posts=0, refresh_days=0)
    assert {hit.path for hit in web.hits} == {"/", "/robots.txt"}
    assert [site["last_posted"] for site in project.sites.values()] == [NEW[2], None]
    assert project.sites["b.test"]["feeds"] == [web.url("b.test", "/f")]
    assert posts(project, "a.test") == shown(NEW)

    web.add("a.test", {"/": page("甲", head='<meta name="robots" content="noindex">')})
    project.crawl(refresh_days=0)
    assert not project.sql("SELECT 1 FROM posts")


def test_posts_are_stored_as_a_pipeline_left_them(web, project):
    (project.folder / "mine.py").write_text(
        "class Older:\n"
        "    def process_item(self, item):\n"
        "        item['posts'] = [post | {'title': 7} for post in item['posts'][1:]]\n"
        "        return item\n"
    )
    project.settings["ITEM_PIPELINES"] = (
        '{"mine.Older": 1, "aggregator.pipelines.ExportPipeline": 2}'
    )
    web.add("a.test", {"/": page("甲", head=announce("/f")), "/f": rss(NEW, OLD)})
    project.crawl("a.test")
    assert posts(project, "a.test") == [("7", OLD[2])]
    assert project.sites["a.test"]["last_posted"] == OLD[2]


def test_a_pipeline_edits_a_post_once_however_often_its_site_is_read(web, project):
    (project.folder / "mine.py").write_text(
        "class Mark:\n"
        "    def process_item(self, item):\n"
        "        for post in item['posts']:\n"
        "            post['title'] += '!'\n"
        "            post['tags'].append('mine')\n"
        "        return item\n"
    )
    project.settings["ITEM_PIPELINES"] = (
        '{"mine.Mark": 1, "aggregator.pipelines.ExportPipeline": 2}'
    )
    for feed in (rss(OLD), rss(NEW)):
        web.add("a.test", {"/": page("甲", head=announce("/f")), "/f": feed})
        project.crawl("a.test", refresh_days=0)
    assert [(post["title"], post["tags"]) for post in project.lines("posts.jsonl")] == [
        (f"{title}!", ["摄影", "mine"]) for title, _, _ in (NEW, OLD)
    ]

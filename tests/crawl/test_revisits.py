"""A revisit of an unchanged web downloads nothing again."""

import ssl
import zlib

import pytest
import trustme

from aggregator.models.options import Options, Rules
from aggregator.store.queue.frontier import Frontier
from tests.support.searchable import add_site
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


@pytest.mark.parametrize(
    ("feed", "posts"), [(Answer(status=404), 20), (FEED, 0)], ids=["dead", "unread"]
)
def test_a_feed_that_is_still_not_read_changes_no_section(
    web, project, cached, downloads, feed, posts
):
    link_to_folders(web, cached, ("b.test", "/blog/"))
    home = cached(page("作品", PROSE, HEAD))
    web.add("b.test", {"/": home, "/blog/": cached(page("随笔", PROSE)), "/feed": feed})
    project.crawl("a.test", posts=posts)
    downloads.clear()
    project.crawl(refresh_days=0)
    assert (set(project.sites), downloads) == ({"a.test", "b.test"}, [])


def test_a_changed_redirect_is_noticed_though_its_old_target_is_unchanged(web, project, cached):
    def plain(title, more=""):
        return cached(page(title, PROSE + more))

    def feed(title):
        return cached(FEED.replace("面包", title))

    def friends(host):
        return cached(page("友链", web.anchors(host)))

    hosts = ["home.test", "feed.test", "friends.test", "moved.test"]
    link_to_folders(web, cached, *((host, "/") for host in hosts), ("b.test", "/diary/"))
    web.add("home.test", {"/1.html": plain("旧版"), "/2.html": plain("新版")})
    web.add(
        "feed.test", {"/": cached(page("丙", PROSE, HEAD)), "/1": feed("旧文"), "/2": feed("新文")}
    )
    web.add(
        "friends.test", {"/": plain("丁", MENU), "/1": friends("a.test"), "/2": friends("pal.test")}
    )
    web.add(
        "b.test",
        {
            "/": plain("乙"),
            "/diary/1": plain("快了"),
            "/diary/2": cached(listing("盖房", "/diary/")),
        },
    )
    web.add("moved.test", {"/1.html": cached(listing("戊", "/"))})
    web.add("new.test", {"/": cached(listing("戊", "/"))})
    web.site("pal.test")

    def lead_to(n):
        web.add("home.test", {"/": redirect(f"/{n}.html", 302)})
        web.add("feed.test", {"/feed": redirect(f"/{n}")})
        web.add("friends.test", {"/links/": redirect(f"/{n}")})
        web.add("b.test", {"/diary/": redirect(f"/diary/{n}")})
        web.add("moved.test", {"/": redirect("/1.html" if n == 1 else web.url("new.test"))})

    lead_to(1)
    project.crawl("a.test")
    assert set(project.sites) == {"a.test", "b.test", *hosts}
    lead_to(2)
    project.crawl(refresh_days=0)
    sites = project.sites
    assert set(sites) == {"a.test", "b.test", "b.test/diary", "pal.test", "new.test", *hosts[:3]}
    assert sites["home.test"]["title"] == "新版"
    assert "新文" in [post["title"] for post in project.lines("posts.jsonl")]


def test_a_frame_that_failed_is_asked_for_again(web, project, cached):
    frames = cached('<title>盖房</title><frameset><frame src="main.html"></frameset>')
    link_to_folders(web, cached, ("b.test", "/diary/"))
    web.add("b.test", {"/": cached(page("乙", PROSE)), "/diary/": frames})
    web.add("b.test", {"/diary/main.html": Answer(status=503)})
    project.crawl("a.test")
    web.add("b.test", {"/diary/main.html": cached(listing("盖房", "/diary/"))})
    project.crawl(refresh_days=0)
    assert "b.test/diary" in project.sites


def test_asking_a_redirect_leaves_no_cookie_for_the_pages_that_are_read(web, project, cached):
    def post(request):
        title = "Not translated" if request.headers["Cookie"] else "围棋"
        return Answer(page(title, PROSE), headers={"ETag": '"1"'})

    def switch(to):
        return Answer(status=302, headers={"Location": to, "Set-Cookie": "lang=en; Path=/"})

    home = cached(page("甲", '<a href="/lang/en">→</a><a href="/post">→</a>'))
    web.add("a.test", {"/": home, "/en/1": cached(page("One")), "/en/2": cached(page("Two"))})
    web.add("a.test", {"/lang/en": switch("/en/1"), "/post": post})
    project.crawl("a.test", pages=5)
    web.add("a.test", {"/lang/en": switch("/en/2")})
    project.crawl(refresh_days=0)
    assert {line["title"] for line in project.lines("pages.jsonl")} == {"甲", "Two", "围棋"}


def test_a_page_that_was_not_to_be_had_is_read_once_it_is(web, project, cached, downloads):
    splash = page("欢迎", '<a href="/blog/">进入博客</a>')
    link_to_folders(web, cached, ("gone.test", "/"), ("barred.test", "/"), ("splash.test", "/"))
    web.add("gone.test", {"/": cached(page("乙", MENU + PROSE))})
    web.add("barred.test", {"/": cached(page("丙", MENU + PROSE))})
    web.add("barred.test", {"/robots.txt": "User-agent: *\nDisallow: /links/"})
    web.add("splash.test", {"/": cached(splash)})
    project.crawl("a.test")
    downloads.clear()
    project.crawl(refresh_days=0)
    assert (len(project.sites), downloads) == (4, [])

    for host in ("gone.test", "barred.test"):
        web.add(host, {"/links/": page("友链", web.anchors(f"pal-{host}")), "/robots.txt": ""})
        web.site(f"pal-{host}")
    web.add("splash.test", {"/blog/": listing("欢迎", "/blog/")})
    project.crawl(refresh_days=0)
    assert {"pal-gone.test", "pal-barred.test"} < set(project.sites)
    assert project.sites["splash.test"]["url"] == web.url("splash.test", "/blog/")


@pytest.mark.parametrize("refusal", [redirect("/off.html", 302), Answer(status=403)])
def test_a_site_that_checks_a_cookie_is_asked_and_read_with_it(
    web, project, cached, downloads, refusal
):
    def if_cookie(answer, otherwise):
        return lambda request: answer if request.headers["Cookie"] else otherwise

    start = Answer(status=302, headers={"Location": "/check", "Set-Cookie": "ok=1; Path=/"})
    web.add("a.test", {"/": start, "/check": if_cookie(redirect("/home.html", 302), refusal)})
    web.add("a.test", {"/home.html": cached(page("甲", PROSE)), "/off.html": cached(page("Off"))})
    project.crawl("a.test")
    downloads.clear()
    project.crawl(refresh_days=0)
    assert (project.sites["a.test"]["title"], downloads) == ("甲", [])
    web.add("a.test", {"/home.html": cached(page("甲", PROSE + web.anchors("pal.test")))})
    project.crawl(refresh_days=0, depth=0)
    assert project.sites["a.test"]["links"] == ["pal.test"]


def test_a_reply_to_a_request_without_the_home_pages_cookie_is_not_read(web, project, cached):
    def home(request):
        if request.headers["If-None-Match"]:
            return Answer(status=304)
        return Answer(page("甲", MENU + PROSE), headers={"ETag": '"1"', "Set-Cookie": "ok=1"})

    def links(request):
        return redirect("/links.html" if request.headers["Cookie"] else "/", 302)

    web.add("a.test", {"/": home, "/links/": links})
    web.add("a.test", {"/links.html": cached(page("友链", web.anchors("pal.test")))})
    project.crawl("a.test", depth=0)
    project.crawl(refresh_days=0)
    assert project.sites["a.test"]["links"] == ["pal.test"]


@pytest.mark.parametrize("path", ["/", "/feed"])
def test_a_host_that_a_redirect_passed_through_is_not_asked_once_ignored(
    web, project, cached, path
):
    routes = {"/": cached(page("甲", PROSE, HEAD)), "/feed": cached(FEED)}
    detour = {path: redirect(web.url("hop.test", "/r/1.php"), 302), "/back": routes[path]}
    web.add("a.test", routes | detour)
    web.add("hop.test", {"/r/1.php": redirect(web.url("a.test", "/back"), 302)})
    project.crawl("a.test")
    assert web.asked("hop.test")
    web.hits.clear()
    project.crawl(refresh_days=0, ignore="hop.test")
    assert not web.asked("hop.test")


def test_the_way_to_https_is_not_asked_again(web, project, cached, tmp_path):
    context, authority = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), trustme.CA()
    authority.issue_cert("a.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    project.environment["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
    port, home = web.listen("127.0.0.1", 0, context), cached(page("甲", PROSE))

    def answer_on_http(answer):
        web.add(
            "a.test", {"/": lambda r: home(r) if isinstance(r.request, ssl.SSLSocket) else answer}
        )

    answer_on_http(redirect(f"https://a.test:{port}/"))
    project.crawl("a.test")
    answer_on_http(page("Hotel Wi-Fi", "Welcome to the Grand Hotel."))
    project.crawl(refresh_days=0)
    assert (project.sites["a.test"]["title"], project.sites["a.test"]["status"]) == ("甲", "ok")


@pytest.mark.parametrize(
    ("listed_at", "asked_at"),
    [
        ("https://www.a.test/home.html", "https://www.a.test/"),
        ("http://a.test/", "http://a.test/"),
        ("https://a.test:8443/", "http://a.test/"),
    ],
)
def test_a_site_that_was_read_on_https_is_asked_there_first(project, listed_at, asked_at):
    project.output.mkdir()
    with project.database() as db:
        add_site(db, "a", url=listed_at)
        with db.transaction():
            db.run("UPDATE sites SET home = 'http://a.test/', state = 'queued'")
        assert [str(claim.home) for claim in Frontier(db, Options(), Rules()).claim(1)] == [
            asked_at
        ]


def test_friends_stay_while_their_page_fails_and_go_when_it_drops_them(web, project):
    def links_with(friends_page):
        web.add("a.test", {"/": page("甲", MENU + PROSE), "/links/": friends_page})
        project.crawl("a.test", refresh_days=0, depth=0)
        return project.sites["a.test"]["links"], project.sql("SELECT role FROM links")

    found = links_with(page("友链", web.anchors("pal.test")))
    assert found == links_with(Answer(status=503)) == (["pal.test"], [("friend",)])
    assert links_with(page("友链")) == ([], [])


@pytest.mark.parametrize("trouble", ["503", "no name", "robots.txt", "default page", "hang-up"])
def test_a_copy_gives_way_once_its_canonical_name_is_back(web, project, cached, downloads, trouble):
    blog = cached(page("面包小站", PROSE, f'<link rel="canonical" href="{web.url("main.test")}">'))
    web.add("copy.test", {"/": blog})
    routes = {
        "503": {"/": Answer("Down", 503)},
        "robots.txt": {"/robots.txt": Answer("Down", 503)},
        "default page": {"/": page("Welcome to nginx!")},
        "hang-up": {"/": redirect("/home"), "/home": lambda _: None},
    }
    if trouble in routes:
        web.add("main.test", routes[trouble])
    project.crawl("copy.test")
    downloads.clear()
    project.crawl(refresh_days=0)
    assert (set(project.sites), downloads) == ({"copy.test"}, [])
    web.routes["main.test"] = {"/": redirect("/home"), "/home": blog}
    project.crawl(refresh_days=0)
    assert set(project.sites) == {"main.test"}

"""robots.txt, robots meta tags, delays and load."""

from itertools import pairwise

from tests.support.web import Answer, Gauge, page, redirect


def test_robots_txt(web, project):
    rules = {
        "all.test": "User-agent: *\nDisallow: /",
        "named.test": "\ufeffUser-agent: aggregator\r\nDisallow: /\r\n\r\nUser-agent: *\r\nAllow: /",
        "longest.test": "User-agent: *\nDisallow: /\nAllow: /$",
        "broken.test": Answer(status=503),
        "secret.test": Answer(status=403),
        "moved.test": redirect(web.url("all.test", "/robots.txt")),
        "looping.test": redirect("/robots.txt"),
    }
    web.site("a.test", *rules)
    for host, answer in rules.items():
        web.add(host, {"/": page(host), "/robots.txt": answer})
    project.crawl("a.test")
    assert set(project.sites) == {"a.test", "longest.test", "secret.test", "looping.test"}
    assert {hit.host for hit in web.asked(path="/")} == set(project.sites)
    assert all("robots.txt" in reason for reason in project.skipped.values())


def test_a_redirect_can_not_pass_robots_txt(web, project):
    web.site("a.test", "b.test")
    web.add(
        "b.test", {"/": redirect("/private"), "/robots.txt": "User-agent: *\nDisallow: /private"}
    )
    project.crawl("a.test")
    assert not web.asked(path="/private")


def test_crawl_delay(web, project):
    web.add("a.test", {
        "/robots.txt": "User-agent: *\nCrawl-delay: 0.5",
        "/": page("a", '<a href="/1">1</a>'),
        "/1": page("b"),
    })  # fmt: skip
    project.crawl("a.test", pages=2)
    gaps = [after.time - before.time for before, after in pairwise(web.hits)]
    assert len(gaps) == 2
    assert min(gaps) >= 0.5


def test_noindex_and_nofollow(web, project):
    web.site("a.test", "noindex.test", "nofollow.test", "header.test", "preview.test")
    web.site("noindex.test", "b.test", head='<META NAME="Robots" CONTENT="NOINDEX, follow">')
    web.site("nofollow.test", "c.test", head='<meta name="robots" content="nofollow">')
    web.add("header.test", {"/": Answer(page("h"), headers={"X-Robots-Tag": "none"})})
    web.site("preview.test", head='<meta name="robots" content="max-image-preview: none">')
    web.site("b.test")
    web.site("c.test")
    project.crawl("a.test")
    assert set(project.sites) == {"a.test", "nofollow.test", "b.test", "preview.test"}


def test_retry_after(web, project):
    answers = iter([Answer(status=429, headers={"Retry-After": 1}), page("at last")])
    web.site("a.test", "soon.test", "later.test")
    web.add("soon.test", {"/": lambda _: next(answers)})
    web.add("later.test", {"/": Answer(status=503, headers={"Retry-After": 3600})})
    project.crawl("a.test")
    project.crawl()
    first, second = web.asked("soon.test", "/")
    assert second.time - first.time >= 1
    assert project.sites["soon.test"]["title"] == "at last"
    assert len(web.asked("later.test", "/")) == 1
    project.let_days_pass(0.05)
    project.crawl()
    assert len(web.asked("later.test", "/")) == 2


def test_a_shared_address_is_spared_and_none_of_its_sites_is_dropped(web, project):
    home = Gauge(page("shared"), 0.15)
    crowd = [f"s{n}.test" for n in range(600)]  # so many that some are put off
    web.add("*", {"/": home})
    web.listen("127.0.0.2", web.port)
    web.addresses["apart.test"] = "127.0.0.2"
    web.site("apart.test")
    web.site("a.test", *crowd, "apart.test")
    project.settings["AGGREGATOR_ALLOW_NETWORKS"] = "127.0.0.0/30"
    project.crawl("a.test")
    assert len(project.sites) == 602
    assert 1 < home.most <= 8
    assert [hit.host for hit in web.asked(path="/")].index("apart.test") < 500

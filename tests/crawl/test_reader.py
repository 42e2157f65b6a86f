"""Forwards, cookies, and sites that turn crawlers away."""

from aggregator.net import USER_AGENT
from tests.support.web import Answer, page


def gate(title, status, headers):
    def answer(request):
        if "ok=1" in request.headers.get("Cookie", ""):
            return page(title)
        return Answer("", status, {"Set-Cookie": "ok=1; Domain=home.test", **headers})

    return answer


def test_refresh_headers_and_cookies(web, project):
    web.add("r.test", {"/": Answer(headers={"Refresh": "0; URL='/x'"}), "/x": page("there")})
    web.add("slow.test", {"/": Answer(page("stays"), headers={"Refresh": "600; url=/x"})})
    web.add("a.home.test", {"/": gate("甲", 302, {"Location": "/"})})
    web.add("b.home.test", {"/": gate("乙", 200, {"Refresh": "0; url=/"})})
    web.add("c.home.test", {"/": page("丙", '<a href="/links">友链</a>')})
    web.add("c.home.test", {"/links": gate("友链", 200, {"Refresh": "0; url=/links"})})
    project.settings["CONCURRENT_REQUESTS"] = 1  # each visit could have had the last one's cookie
    project.crawl("r.test", "slow.test", "a.home.test", "b.home.test", "c.home.test")
    assert {site["title"] for site in project.sites.values()} == {"there", "stays", *"甲乙丙"}
    for asked in [("a.home.test", "/"), ("b.home.test", "/"), ("c.home.test", "/links")]:
        assert [hit.headers.get("Cookie") for hit in web.asked(*asked)] == [None, "ok=1"]


def test_a_wall_is_named_and_never_unlists_a_site(web, project):
    walls = {f"HTTP {status}": Answer(status=status) for status in (401, 403, 429, 451)}
    challenges = [
        Answer(page("Just a moment...")),
        Answer(page("Just a moment..."), 503),
        Answer(status=202, headers={"x-amzn-waf-action": "challenge"}),
    ]
    answers = [*walls.items(), *(("a bot challenge", answer) for answer in challenges)]
    listed = [f"listed{n}.test" for n in range(len(answers))]
    web.site("a.test", *listed, *(f"new{n}.test" for n in range(len(answers))), "dead.test")
    web.site("dead.test")
    for n, (_, answer) in enumerate(answers):
        web.site(listed[n])
        web.add(f"new{n}.test", {"/": answer})
    project.crawl("a.test")
    assert project.skipped == {
        f"new{n}.test": f"turns crawlers away ({how})" for n, (how, _) in enumerate(answers)
    }

    for host, (_, answer) in zip(listed, answers, strict=True):
        web.add(host, {"/": answer})
    web.add("dead.test", {"/": Answer(status=404)})
    project.sql("UPDATE sites SET failures = 5, failing_since = 1")
    project.crawl(refresh_days=0)
    assert set(project.sites) == {"a.test", *listed}
    assert {hit.headers["User-Agent"] for hit in web.hits} == {USER_AGENT}


def test_a_wall_half_way_through_a_site_is_reported(web, project):
    web.add("a.test", {"/": page("甲", "".join(f'<a href="/{n}">→</a>' for n in range(30)))})
    web.add("a.test", {f"/{n}": page(n) if n < 3 else Answer(status=429) for n in range(30)})
    assert "10 of its pages failed" in project.crawl("a.test", pages=50).stderr
    assert len(web.hits) == 2 + 3 + 10

"""Sites that don't answer, and networks that don't work."""

import socket
import ssl

import pytest
import trustme

from tests.support.web import Answer, page, redirect

pytestmark = pytest.mark.both_databases


def tls(host, authority):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(host).configure_cert(context)
    return context


def test_the_other_scheme_is_tried_and_certificates_are_checked(web, project, tmp_path):
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    project.environment["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
    secure = web.listen("127.0.0.1", 0, tls("secure.test", trusted))
    forged = web.listen("127.0.0.1", 0, tls("forged.test", trustme.CA()))
    links = [
        f"http://secure.test:{secure}/",
        f"https://plain.test:{web.port}/",
        f"https://forged.test:{forged}/",
    ]
    web.site("a.test", text=" ".join(links))
    for host in ("secure.test", "plain.test", "forged.test"):
        web.site(host)
    project.crawl("a.test")
    assert project.sites["secure.test"]["url"].startswith("https:")
    assert project.sites["plain.test"]["url"].startswith("http:")
    assert project.skipped["forged.test"].startswith("bad certificate")


def test_a_passing_failure_is_retried_once(web, project):
    stalls = iter([web.stall, lambda _: page("slow at first")])
    errors = iter([Answer(status=502), page("better now")])
    web.site("a.test", "stall.test", "error.test", "broken.test")
    web.add("stall.test", {"/": lambda request: next(stalls)(request)})
    web.add("error.test", {"/": lambda _: next(errors)})
    web.add("broken.test", {"/": Answer(status=500)})
    project.settings["DOWNLOAD_TIMEOUT"] = 2
    project.crawl("a.test")
    assert set(project.sites) == {"a.test", "stall.test", "error.test"}
    assert project.skipped == {"broken.test": "HTTP 500"}
    assert len(web.asked("broken.test", "/")) == 2


def test_a_dead_host_rests_for_a_growing_while_and_its_subdomains_do_not(web, project):
    web.site("a.test", "dead.test", "blog.dead.test")
    web.site("blog.dead.test")
    project.crawl("a.test")
    assert "blog.dead.test" in project.sites
    assert "DNS" in project.skipped["dead.test"]
    asked = []
    for days in (0.5, 0.6, 1.5, 0.6):
        web.lookups.clear()
        project.let_days_pass(days)
        project.crawl()
        asked.append("dead.test" in web.lookups)
    assert asked == [False, True, False, True]


def test_a_run_that_reaches_nothing_fails_and_marks_nothing(web, project):
    result = project.crawl("a.test", "b.test", status=1)
    assert "no site could be reached" in result.stderr
    assert "DNS lookup failed" in result.stderr
    assert project.skipped == {}
    web.site("a.test")
    web.site("b.test")
    project.crawl()
    assert set(project.sites) == {"a.test", "b.test"}


def test_continuing_without_a_network_marks_nothing(web, project):
    web.site("a.test", *(f"s{n}.test" for n in range(300)))
    project.crawl("a.test", max_sites=1)
    web.routes.clear()
    project.crawl(status=1)
    assert project.skipped == {}
    assert list(project.sites) == ["a.test"]


def test_a_seed_that_can_not_be_listed_is_an_error(web, project):
    web.add("a.test", {"/robots.txt": "User-agent: *\nDisallow: /"})
    assert "a.test: forbidden by robots.txt" in project.crawl("a.test", status=1).stderr


def test_a_mistyped_seed_is_an_error_in_a_filled_directory_too(web, project):
    web.site("a.test")
    project.crawl("a.test")
    assert "typo.test: DNS lookup failed" in project.crawl("typo.test", status=1).stderr


def test_broken_pages_cost_only_themselves_and_are_tried_again(web, project):
    links = "".join(f'<a href="/{n}">→</a>' for n in range(6)) + '<a href="/links">友链</a>'

    def home(request):
        unchanged = "If-None-Match" in request.headers
        return Answer(status=304) if unchanged else Answer(page("a", links), headers={"ETag": "1"})

    web.add("a.test", {f"/{n}": (lambda _: None) if n < 3 else page(n) for n in range(6)})
    web.add("a.test", {"/": home, "/links": Answer(status=503)})
    assert "4 of its pages failed" in project.crawl("a.test", pages=100).stderr
    assert len(project.lines("pages.jsonl")) == 4
    web.add("a.test", {"/links": Answer(web.anchors("b.test"), headers={"ETag": "1"})})
    web.site("b.test")
    project.let_days_pass(1.1)
    project.crawl()
    assert "b.test" in project.sites


def test_robots_txt_closing_one_page_keeps_the_site(web, project):
    def tagged(body):
        def answer(request):
            unchanged = "If-None-Match" in request.headers
            return Answer(status=304) if unchanged else Answer(body, headers={"ETag": "1"})

        return answer

    web.add("a.test", {"/": tagged(page("a", '<a href="/links">友链</a>')), "/links": tagged("")})
    project.crawl("a.test")
    web.add("a.test", {"/robots.txt": "User-agent: *\nDisallow: /links"})
    project.crawl(refresh_days=0)
    assert list(project.sites) == ["a.test"]


def test_redirects_from_host_to_host_come_to_an_end(web, project):
    web.add("*", {"/": lambda request: redirect(web.url("x" + request.hit.host))})
    assert "redirect loop" in project.crawl("a.test", status=1).stderr
    assert len(web.asked(path="/")) == 11


def test_a_link_to_a_closed_port_does_not_bury_a_site(web, project):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        web.site("a.test", text=f"http://b.test:{closed.getsockname()[1]}/")
        web.site("b.test")
        web.site("c.test", "b.test")
        project.crawl("a.test")
    project.crawl("c.test")
    assert "b.test" in project.sites


def test_a_redirect_does_not_lead_to_an_ignored_host(web, project):
    web.site("a.test", "b.test")
    web.add("b.test", {"/": redirect(web.url("bad.test", "/x"))})
    web.site("bad.test")
    project.crawl("a.test", ignore="bad.test")
    assert not web.asked("bad.test")


@pytest.mark.parametrize("host", ["a.test", "login.test"])
def test_one_redirect_to_a_page_closed_to_robots_unlists_nothing(web, project, host):
    web.site("a.test")
    project.crawl("a.test")
    web.add("a.test", {"/": redirect(web.url(host, "/login"), 302)})
    web.add(host, {"/robots.txt": "User-agent: *\nDisallow: /login"})
    project.crawl(refresh_days=0)
    assert set(project.sites) == {"a.test"}


def test_half_a_page_outlasts_no_304_and_replaces_no_whole_one(web, project):
    whole = page("甲", "围棋" + "。" * 50 + "摄影").encode()
    headers = {"ETag": '"1"', "Content-Length": len(whole), "Connection": "close"}
    web.add("a.test", {"/": Answer(whole[:150], headers=headers)})
    project.crawl("a.test")
    assert project.words("a.test") == ["围棋"]
    web.add("a.test", {"/": lambda r: Answer(status=304) if r.headers["If-None-Match"] else whole})
    project.crawl(refresh_days=0)
    assert set(project.words("a.test")) == {"围棋", "摄影"}
    web.add("a.test", {"/": Answer(whole[:150], headers=headers)})
    project.crawl(refresh_days=0)
    assert set(project.words("a.test")) == {"围棋", "摄影"}

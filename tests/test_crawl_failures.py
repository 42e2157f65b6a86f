"""Sites that don't answer, and networks that don't work."""

import ssl

import trustme

from tests.web import Answer, page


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

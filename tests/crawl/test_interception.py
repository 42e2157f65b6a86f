"""Networks that answer in every site's place, and honest webs that look like them."""

import ssl

import pytest
import trustme

from tests.support.project import wait_until
from tests.support.web import Answer, page, redirect

COMPLAINT = "this network is answering in their place"
NAMES = [f"s{n}.test" for n in range(24)]


def blogs(web):
    for n, name in enumerate(NAMES):
        web.site(name, *NAMES[n * 5 + 1 : n * 5 + 6])


def intercept(web, how):
    login = page("Hotel Wi-Fi", "Room number" + web.anchors("hotel.test"))
    answer = {
        "redirect": redirect(web.url("portal.test", "/login"), 302),
        "page": login,
        "403": Answer(login, 403),
        "511": Answer(login, 511),
        "dns": login,
    }[how]
    routes = {name: {"/": answer, "/robots.txt": answer} for name in NAMES}
    routes["portal.test"] = {"/": login, "/login": login}
    routes["hotel.test"] = {"/": page("Our hotel")}
    web.routes = routes
    if how == "dns":
        web.addresses = dict.fromkeys(NAMES, "127.0.0.2")


def mend(web):
    web.addresses = {}
    blogs(web)
    for name in NAMES:
        web.routes[name].pop("/robots.txt", None)


def assert_whole(project):
    assert {domain: site["title"] for domain, site in project.sites.items()} == {
        name: name for name in NAMES
    }
    assert project.skipped == {}


@pytest.mark.parametrize(
    ("project", "how", "arguments"),
    [
        ("sqlite", "redirect", {}),
        ("postgresql", "redirect", {"refresh_days": 0}),
        ("postgresql", "page", {"workers": 2}),
        ("sqlite", "page", {"refresh_days": 0}),
        ("sqlite", "403", {}),
        ("sqlite", "511", {"refresh_days": 0}),
        ("sqlite", "dns", {"refresh_days": 0}),
    ],
    indirect=["project"],
)
def test_a_login_page_changes_nothing(web, project, how, arguments):
    blogs(web)
    project.crawl("s0.test", max_sites=4)
    before = project.sites
    intercept(web, how)
    assert COMPLAINT in project.crawl(status=1, **arguments).stderr
    assert (project.sites, project.skipped) == (before, {})
    mend(web)
    project.crawl()
    assert_whole(project)


def test_forever_waits_out_a_login_page_that_begins_in_mid_crawl(web, project):
    def last_page(_):
        intercept(web, "page")
        return page("s0.test", web.anchors(*NAMES[1:6]))

    blogs(web)
    web.add("s0.test", {"/": last_page})
    with project.start(*project.crawl_command("s0.test", forever="true")) as crawl:
        try:
            wait_until(lambda: len(web.asked("s0.test", "/")) >= 3)
            assert project.sql("SELECT title FROM listings") == [("s0.test",)]
            mend(web)
            wait_until(lambda: len(project.sql("SELECT 1 FROM listings")) >= len(NAMES))
        finally:
            crawl.terminate()
        assert COMPLAINT in crawl.communicate()[1]
    assert_whole(project)


def test_one_forged_certificate_for_all_is_ours_to_mend_though_plain_http_works(
    web, project, tmp_path
):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trusted = trustme.CA()
    trusted.issue_cert(*NAMES).configure_cert(context)
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    project.environment["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
    port = web.listen("127.0.0.1", 0, context)
    web.site("plain.test", text=" ".join(f"https://{name}:{port}/" for name in NAMES[:8]))
    for name in NAMES:
        web.site(name)
    project.crawl("plain.test", max_sites=3)
    trustme.CA().issue_cert("portal.test").configure_cert(context)
    assert "certificate" in project.crawl(refresh_days=0, status=1).stderr
    assert (len(project.sites), project.skipped) == (3, {})


def test_an_honest_web_with_many_equal_answers_is_finished(web, project):
    twins, dead, farm = ([f"{kind}{n}.test" for n in range(12)] for kind in ("t", "d", "f"))
    web.site("a.test", *twins, *dead, *farm)
    web.site("parking.test")
    for twin, gone, tenant in zip(twins, dead, farm, strict=True):
        web.site(twin, title="小站")
        web.add(gone, {"/": redirect(web.url("parking.test"))})
        web.site(tenant)
    project.crawl("a.test")
    assert set(project.sites) == {"a.test", "parking.test", *twins, *farm}
    for tenant in farm:
        web.add(tenant, {"/robots.txt": "User-agent: *\nDisallow: /"})
    project.crawl(refresh_days=0)
    assert set(project.skipped) == {*dead, *farm}

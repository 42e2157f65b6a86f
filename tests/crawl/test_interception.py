"""Networks that answer in every site's place, and honest webs that look like them."""

import ssl
import threading
import time
from itertools import count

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
    tokens = count(20000)
    answer = {
        "redirect": redirect(web.url("portal.test", "/login"), 302),
        "page": login,
        "garden": login,
        "session": lambda _: page(f"Wi-Fi, session {next(tokens)}", f"Token {next(tokens)}"),
        "titles": lambda _: page(chr(next(tokens)), "Room number"),
        "403": Answer(login, 403),
        "511": Answer(login, 511),
        "dns": login,
    }[how]
    routes = {name: {"/": answer, "/robots.txt": answer} for name in NAMES}
    routes["portal.test"] = {"/": login, "/login": login}
    routes["hotel.test"] = {"/": page("Our hotel")}
    if how == "garden":  # it lets these by
        routes |= {name: web.routes[name] for name in NAMES[:1]}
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
        ("sqlite", "page", {"max_sites": 1}),
        ("sqlite", "page", {"max_sites": 2}),
        ("sqlite", "session", {}),
        ("sqlite", "titles", {"refresh_days": 0}),
        ("sqlite", "garden", {}),
        ("sqlite", "garden", {"refresh_days": 0}),
        ("sqlite", "403", {}),
        ("sqlite", "403", {"refresh_days": 0}),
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
    if how == "garden":
        before["s0.test"]["fetched_at"] = project.sites["s0.test"]["fetched_at"]
    assert (project.sites, project.skipped) == (before, {})
    mend(web)
    project.crawl(max_sites=0)
    assert_whole(project)


@pytest.mark.parametrize("gap", [0, 0.3])
def test_new_sites_that_gave_a_login_page_before_the_listed_ones_are_taken_back(web, project, gap):
    blogs(web)
    project.crawl("s0.test", max_sites=4)
    before = project.sites
    intercept(web, "titles")

    is_late = threading.Event()

    def last(request):
        wait_until(lambda: is_late.is_set() or len(project.sql("SELECT 1 FROM listings")) > 4)
        is_late.set()
        time.sleep(gap * NAMES.index(request.hit.host))  # the new sites are asked about the first
        return page("Welcome", "Room number")

    for name in before:
        web.add(name, {"/": last})
    assert COMPLAINT in project.crawl(status=1, refresh_days=0).stderr
    assert (project.sites, project.skipped) == (before, {})


@pytest.mark.parametrize("how", ["session", "redirect"])
def test_a_first_crawl_behind_a_login_page_lists_nothing(web, project, how):
    intercept(web, how)
    assert COMPLAINT in project.crawl(*NAMES[:5], status=1).stderr
    assert project.sql("SELECT title FROM listings") == []
    mend(web)
    project.crawl(*NAMES[:5])
    assert_whole(project)


def test_a_first_crawl_under_forever_waits_out_a_login_page(web, project):
    intercept(web, "page")
    with project.start(*project.crawl_command(*NAMES[:5], forever="true")) as crawl:
        try:
            assert any(COMPLAINT in line for line in crawl.stderr)
            mend(web)
            wait_until(lambda: len(project.sql("SELECT 1 FROM listings")) >= len(NAMES))
        finally:
            crawl.terminate()
        crawl.communicate()
    assert_whole(project)


@pytest.mark.parametrize(("twins", "others"), [(4, []), (8, ["slow.test"])])
def test_seeds_may_be_one_blog_under_several_names(web, project, twins, others):
    web.add("*", {"/": page("小站", "胶片")})
    web.add("slow.test", {"/": Answer(page("慢"), delay=0.5)})
    project.crawl(*NAMES[:twins], *others)
    assert set(project.sites) == {*NAMES[:twins], *others}


def test_seeds_may_share_a_title(web, project):
    for n, name in enumerate(NAMES[:8]):
        web.site(name, title="Home", text=f"Essay {n}")
    project.crawl(*NAMES[:8])
    assert set(project.sites) == set(NAMES[:8])


def test_a_small_directory_can_die_out(web, project):
    blogs(web)
    project.crawl("s0.test", max_sites=4)
    web.routes = {"*": {}}
    project.crawl(refresh_days=0)
    assert project.sql("SELECT DISTINCT reason, failures FROM sites") == [("HTTP 404", 1)]


@pytest.mark.parametrize("way_out", ["seed", "ignore"])
def test_a_false_alarm_names_its_ways_out(web, project, way_out):
    for name in NAMES[:3]:
        web.site(name)
    project.crawl(*NAMES[:3])
    closed = page("Closed", "This host has closed")
    web.routes = {"*": {"/": Answer(closed, 403 if way_out == "seed" else 200)}}
    complaint = project.crawl(refresh_days=0, status=1).stderr
    if way_out == "seed":
        web.add("new.test", {"/": Answer(page("新"), delay=0.5)})
        project.crawl("new.test")
    else:
        project.crawl(ignore=complaint.partition("-a ignore=")[2].split()[0])
    assert project.sql("SELECT 1 FROM sites WHERE state = 'queued'") == []


def big_site(web, interrupt):
    """Sixty pages. What `interrupt` returns, if anything, takes the place of post 45."""

    def post(n):
        return lambda _: (n == 45 and interrupt()) or page(f"Post {n}", f"Essay {n}")

    links = "".join(f'<a href="/{n}">→</a>' for n in range(1, 60))
    web.routes["big.test"] = {"/": page("Big", links), **{f"/{n}": post(n) for n in range(1, 60)}}


def take_over(web, answer):
    web.routes["big.test"] = dict.fromkeys(web.routes["big.test"], answer)
    return answer


@pytest.mark.parametrize("how", ["page", "redirect", "403"])
def test_a_login_page_in_a_long_visit_stops_it_where_it_was(web, project, how):
    login = page("Hotel Wi-Fi", "Room number")
    to_portal = redirect(web.url("portal.test", "/login"), 302)
    web.add("portal.test", {"/": login, "/login": login})
    answer = {"page": login, "redirect": to_portal, "403": Answer(login, 403)}[how]
    big_site(web, lambda: take_over(web, answer))
    assert COMPLAINT in project.crawl("big.test", pages=100, status=1).stderr
    assert project.sql("SELECT title FROM listings") == []
    big_site(web, lambda: None)
    project.crawl("big.test", pages=100)
    assert set(project.sites) == {"big.test"}
    titles = [line["title"] for line in project.lines("pages.jsonl")]
    assert titles == ["Big", *(f"Post {n}" for n in range(1, 60))]
    assert len(web.asked("big.test", "/1")) == 1


def test_a_site_that_closes_in_a_long_visit_is_tried_again(web, project):
    web.site("a.test", "big.test")
    big_site(web, lambda: take_over(web, page("Maintenance", "Back soon")))
    project.crawl("a.test", pages=100)
    assert set(project.sites) == {"a.test"}
    assert "Maintenance" in project.skipped["big.test"]


def test_equal_pages_within_a_site_are_its_own(web, project):
    big_site(web, lambda: None)
    web.add("big.test", {f"/{n}": page("Archive", f"Essay {n}") for n in range(10, 60)})
    project.crawl("big.test", pages=100)
    assert len(project.lines("pages.jsonl")) == 60
    assert len(web.asked("big.test", "/")) == 2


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


@pytest.fixture
def tls(web, project, tmp_path):
    """The context and the port of a server that has a trusted certificate for all NAMES."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trusted = trustme.CA()
    trusted.issue_cert(*NAMES).configure_cert(context)
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    project.environment["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
    return context, web.listen("127.0.0.1", 0, context)


def test_one_forged_certificate_for_all_is_ours_to_mend_though_plain_http_works(web, project, tls):
    context, port = tls
    web.site("plain.test", text=" ".join(f"https://{name}:{port}/" for name in NAMES[:8]))
    for name in NAMES:
        web.site(name)
    project.crawl("plain.test", max_sites=3)
    trustme.CA().issue_cert("portal.test").configure_cert(context)
    assert "certificate" in project.crawl(refresh_days=0, status=1).stderr
    assert (len(project.sites), project.skipped) == (3, {})


def mixed_web(web, port, on_http):
    """Twelve sites that are linked to on https, six that send http there, and six without it.

    Whatever `on_http` returns for a site's name takes the place of its answer on plain http.
    """

    def home(request):
        name = request.hit.host
        is_secure = isinstance(request.request, ssl.SSLSocket)
        if not is_secure and (answer := on_http(name)):
            return answer
        if not is_secure and name not in NAMES[18:]:
            return redirect(f"https://{name}:{port}/")
        return Answer(page(name, f"Essays of {name}"), delay=NAMES.index(name) % 6 / 10)

    web.routes |= {name: {"/": home} for name in NAMES}
    return [f"https://{name}:{port}/" for name in NAMES[:12]] + NAMES[12:]


@pytest.mark.parametrize("how", ["page", "redirect", "403"])
@pytest.mark.parametrize("listed", [18, 24])
def test_https_does_not_vouch_for_a_network_that_answers_plain_http(web, project, tls, how, listed):
    login = page("Hotel Wi-Fi", "Room number")
    web.add("portal.test", {"/": login})
    to_portal = redirect(web.url("portal.test"), 302)
    answer = {"page": login, "redirect": to_portal, "403": Answer(login, 403)}[how]
    seeds = mixed_web(web, tls[1], lambda name: None)
    project.crawl(*seeds[:listed])
    mixed_web(web, tls[1], lambda name: answer)
    # Those on https go on to give pages of their own after all the others have answered.
    failed = project.crawl(*seeds, refresh_days=0, status=1)
    assert COMPLAINT in failed.stderr
    state = {domain: (site["title"], site["status"]) for domain, site in project.sites.items()}
    assert (state, project.skipped) == ({name: (name, "ok") for name in NAMES[:listed]}, {})
    mixed_web(web, tls[1], lambda name: None)
    project.crawl(*seeds)
    assert_whole(project)


@pytest.mark.parametrize("answer", [redirect("http://portal.test/", 302), Answer("Log in", 403)])
def test_nor_does_it_for_sites_that_are_linked_to_on_https_and_have_only_http(web, project, tls, answer):  # fmt: skip
    seeds = mixed_web(web, tls[1], lambda name: None)
    project.crawl(*seeds[:18], *(f"https://{name}:{web.port}/" for name in NAMES[18:]))
    mixed_web(web, tls[1], lambda name: answer)
    project.sql("UPDATE sites SET at = 0 WHERE home LIKE 'https:%'")
    assert COMPLAINT in project.crawl(status=1).stderr
    assert {site["status"] for site in project.sites.values()} == {"ok"}


@pytest.mark.parametrize("others", [None, Answer("Not here", 404)], ids=["upgrade", "404"])
def test_sites_on_plain_http_may_close_alike_while_the_others_are_on_https(web, project, tls, others):  # fmt: skip
    project.crawl(*mixed_web(web, tls[1], lambda name: None))
    mixed_web(web, tls[1], lambda name: Answer("Gone", 403) if name in NAMES[18:] else others)
    project.sql(f"UPDATE sites SET at = 0 WHERE domain IN {tuple(NAMES[:12] + NAMES[18:])}")
    project.crawl()
    failed = project.sql("SELECT domain FROM sites WHERE reason IS NOT NULL")
    assert {domain for (domain,) in failed} == set(NAMES[18:])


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

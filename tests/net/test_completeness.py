"""Telling a whole answer from a part of one, and reading what a browser would show."""

import asyncio
import gzip

import pytest

from aggregator.net.messages import FetchError, Query
from aggregator.net.network import Network
from aggregator.seeker.session import Session
from aggregator.seeker.variables import Variables
from aggregator.urls import parse_url
from tests.support.web import Answer, page

PAGE = page("title", "<p>row</p>" * 50).encode()
HALF = PAGE[:200]
ZIPPED = gzip.compress(PAGE)
LENGTH, SHORT = f"Content-Length: {len(PAGE)}", f"Content-Length: {len(HALF)}"
CHUNKED, GZIP = "Transfer-Encoding: chunked", "Content-Encoding: gzip"
FOR_EVER = 120


def chunk(body):
    return b"%x\r\n%s\r\n" % (len(body), body)


def sends(headers, *steps, status="HTTP/1.1 200 OK"):
    """A route that sends bytes and waits seconds in turn, and then hangs up."""

    def answer(request):
        request.wfile.write("\r\n".join([status, *headers, "", ""]).encode())
        for step in steps:
            if isinstance(step, bytes):
                request.wfile.write(step)
            else:
                request.server.web.closing.wait(step)

    return answer


def part(content_range, body):
    return Answer(body, 206, {"Content-Range": content_range})


def outcomes(web, routes, *, as_plan, timeout=20, headers=None):
    """For each route, its reply or the reason that there is none."""
    for name, route in routes.items():
        web.add(f"{name}.test", {"/": route})

    async def ask(fetcher, name):
        url = parse_url(web.url(f"{name}.test"))
        session = Session(fetcher, headers or {}, Variables(set(), {}, "utf-8"), [url])
        try:
            return await (session.open if as_plan else fetcher.fetch)(Query(url))
        except FetchError as error:
            return str(error)

    async def main():
        network = Network(["127.0.0.1/32"], [web.dns_server], None, timeout=timeout)
        async with network.fetcher(lambda _: False) as fetcher:
            return await asyncio.gather(*(ask(fetcher, name) for name in routes))

    return dict(zip(routes, asyncio.run(main()), strict=True))


LATE = sends([SHORT], HALF, 0.1, PAGE[len(HALF) :])
CUT_OFF = {
    "space": (sends([LENGTH.replace(":", " :")], HALF), "broke off"),
    "plus": (sends([LENGTH.replace(" ", " +")], HALF), "broke off"),
    "identity": (sends(["Transfer-Encoding: identity", LENGTH], HALF), "broke off"),
    "none": (sends(["Transfer-Encoding: none", LENGTH], HALF), "broke off"),
    "chunks": (sends([CHUNKED.replace(":", " :")], chunk(HALF)), "Transfer-Encoding"),
    "late": (LATE, "longer than its Content-Length"),
    "all-late": (sends(["Content-Length: 0"], 0.1, PAGE), "longer than its Content-Length"),
    "part": (part(f"bytes 0-199/{len(PAGE)}", HALF), "only a part"),
    "part-of-unknown": (part("bytes 0-199/*", HALF), "only a part"),
    "checksum": (sends([GZIP], ZIPPED[:-8] + bytes(8)), "checksum"),
}


def test_a_plan_takes_no_part_for_the_whole(web):
    found = outcomes(web, {name: route for name, (route, _) in CUT_OFF.items()}, as_plan=True)
    for name, (_, reason) in CUT_OFF.items():
        assert reason in found[name], name


def test_a_plan_takes_what_is_whole(web):
    routes = {
        "stays-open": sends([LENGTH], PAGE, FOR_EVER),
        "space": sends([LENGTH.replace(":", " :")], PAGE, FOR_EVER),
        "line-end": sends([LENGTH], PAGE, 0.1, b"\r\n"),
        "all-bytes": part(f"bytes 0-{len(PAGE) - 1}/{len(PAGE)}", PAGE),
        "paged": part("items 0-49/900", PAGE),
    }
    found = outcomes(web, routes, as_plan=True, timeout=1000)
    assert {name: reply.body for name, reply in found.items()} == dict.fromkeys(routes, PAGE)


def test_a_plan_gets_the_range_that_it_asks_for(web):
    routes = {"a": CUT_OFF["part"][0]}
    assert outcomes(web, routes, as_plan=True, headers={"Range": "bytes=0-199"})["a"].body == HALF


def test_a_crawl_reads_a_page_that_has_arrived(web):
    routes = {
        "no-last-chunk": sends([CHUNKED], chunk(PAGE), FOR_EVER),
        "too-long": sends(["Content-Length: 9999"], PAGE, b"\n<!-- cached -->\n", FOR_EVER),
        "no-length": sends([GZIP], ZIPPED, FOR_EVER),
        "checksum": CUT_OFF["checksum"][0],
        "none": sends(["Transfer-Encoding: none"], PAGE),
        "two-types": sends(["Content-Type: image/png", "Content-Type: text/html"], PAGE),
    }
    for name, reply in outcomes(web, routes, as_plan=False, timeout=1).items():
        assert reply.body.startswith(PAGE), name
        assert reply.truncated == (name not in ("none", "two-types")), name


def test_a_stall_in_the_middle_gives_no_page(web):
    routes = {
        "length": sends([LENGTH], HALF, FOR_EVER),
        "chunks": sends([CHUNKED], chunk(HALF), FOR_EVER),
        "early-end": sends([], PAGE, b"<p>more", FOR_EVER),
        "gives-up": sends([LENGTH], HALF, 2.8),
    }
    found = outcomes(web, routes, as_plan=False, timeout=4)
    assert found.pop("gives-up") == "the connection broke off"
    assert set(found.values()) == {"too slow: not complete in 4 seconds"}


@pytest.mark.parametrize(
    ("route", "reason"),
    [
        (sends(["no colon"], PAGE), "without colon"),
        (sends(["A: b\rc"], PAGE), "Carriage return"),
        (sends([], PAGE, status="HTTP/1.2 200 OK"), "subversion"),
        (sends([], PAGE, status="\r\nHTTP/1.1 200 OK"), "no status line"),
        (sends(["A: " + "b" * 110_000], PAGE), "headers are too large"),
        (sends(["A: b"] * 6000, PAGE), "too many"),
        (sends([f"A: {'b' * 90_000}"] * 4, PAGE), "headers are too large"),
        (sends(["Transfer-Encoding: none, chunked"], chunk(PAGE)), "Transfer-Encoding"),
    ],
)
def test_a_refusal_by_libcurl_names_its_cause(web, route, reason):
    assert reason in outcomes(web, {"a": route}, as_plan=False)["a"]


def test_the_cache_keeps_no_part_and_any_cookie_goes_back(web, project):
    def wants_cookie(request):
        if request.headers["Cookie"] == "k=\xd6\xd0":
            return page("title")
        return Answer(status=302, headers={"Location": "/", "Set-Cookie": "k=\xd6\xd0"})

    web.add("cookie.test", {"/": wants_cookie})
    project.crawl("cookie.test")
    assert "cookie.test" in project.sites

    cache = project.output.parent / "cache"
    project.settings |= {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": cache}
    for name, route in {"late": LATE, "part": CUT_OFF["part"][0], "whole": PAGE}.items():
        web.add(f"{name}.test", {"/": route})
    project.crawl("late.test", "part.test", "whole.test")
    bodies = [path.read_bytes() for path in cache.rglob("response_body")]
    assert [body for body in bodies if body.startswith(HALF)] == [PAGE]

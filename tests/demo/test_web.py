"""The demo web, as a client sees it over loopback."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from html import unescape
from http.client import HTTPConnection, HTTPMessage
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit
from xml.etree import ElementTree

import pytest

from aggregator.demo.pages import SITES
from aggregator.demo.web import SEED_HOST, serve


class Reply(NamedTuple):
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode(self.headers.get_content_charset("utf-8"))


@pytest.fixture(scope="module")
def port() -> Iterator[int]:
    with serve(0) as bound:
        yield bound


def get(port: int, name: str, path: str = "/") -> Reply:
    with closing(HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
        connection.request("GET", path, headers={"Host": f"{name}.localhost:{port}"})
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())


def test_every_site_is_within_four_hops_and_only_one_link_is_broken(port: int) -> None:
    seed = f"http://{SEED_HOST}:{port}/"
    queue, seen = deque([(seed, 0)]), set()
    hops: dict[str, int] = {}
    outside, broken = set(), set()
    while queue:
        url, depth = queue.popleft()
        if url in seen:
            continue
        seen.add(url)
        host = urlsplit(url).netloc
        if not host.endswith(f".localhost:{port}"):
            outside.add(url)
            continue
        name = host.partition(".")[0]
        hops.setdefault(name, depth)
        reply = get(port, name, url.removeprefix(f"http://{host}"))
        if reply.status >= 400:
            broken.add(url)
            continue
        hrefs = re.findall(r'href="([^"]+)"', reply.text)
        written_out = re.findall(r" (http://[^\s<]+)", reply.text)
        for href in hrefs + written_out + reply.headers.get_all("Location", []):
            target = urljoin(url, unescape(href))
            # Finish a site before leaving it, so the first visit is by the shortest route.
            if urlsplit(target).netloc == host:
                queue.appendleft((target, depth))
            else:
                queue.append((target, depth + 1))
    assert hops.keys() == SITES.keys()
    assert max(hops.values()) <= 4
    assert broken == {f"http://gone.localhost:{port}/"}
    assert outside == {"https://hexo.io/", "https://github.com/"}


def test_a_feed_is_announced_and_has_the_posts(port: int) -> None:
    for site in (site for site in SITES.values() if site.has_feed):
        (path,) = re.findall(r'<link rel="alternate"[^>]+href="(.+?)"', get(port, site.name).text)
        feed = ElementTree.fromstring(get(port, site.name, path).body)
        titles = [title.text for title in feed.findall("{*}entry/{*}title")]
        assert titles == [post.heading for post in site.posts]


def test_moved_site_redirects_permanently(port: int) -> None:
    reply = get(port, "oldoven", "/posts/1/")
    assert reply.status == 301
    assert reply.headers["Location"] == f"http://oven.localhost:{port}/posts/1/"


def test_one_site_forbids_robots_and_one_forbids_indexing(port: int) -> None:
    assert [n for n in SITES if "Disallow: /" in get(port, n, "/robots.txt").text] == ["diary"]
    assert [n for n in SITES if 'content="noindex"' in get(port, n).text] == ["drafts"]


def test_untitled_site_has_no_title_or_heading(port: int) -> None:
    reply = get(port, "blank")
    assert reply.status == 200
    assert not re.search(r"<(title|h[1-6])\b", reply.text)


def test_gbk_site(port: int) -> None:
    reply = get(port, "teahouse")
    assert reply.headers.get_content_charset() == "gbk"
    assert "<title>老茶馆</title>".encode("gbk") in reply.body


def test_club_lists_twelve_members_over_three_pages(port: int) -> None:
    paths, rows = ["/people"], []
    for path in paths:
        html = get(port, "club", path).text
        assert '<div class="page_nav"><span>12条 共3页</span>' in html
        rows += re.findall(r"<dd>(.+?)</dd>", html)
        paths += re.findall(r'<a rel="next" href="(.+?)"', html)
    assert paths == ["/people", "/people?page=2", "/people?page=3"]
    assert rows[0] == '<a class="name" href="/u/1">青山</a><span>后端</span>'
    assert (len(rows), sum("<span>" in row for row in rows)) == (12, 11)
    assert '<p class="bio">' in get(port, "club", "/u/12").text


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("unknown", "/"),
        ("qingshan", "/posts/0/"),
        ("qingshan", "/tags/unknown/"),
        ("qingshan", "/people"),
        ("club", "/people?page=4"),
        ("club", "/people?page=two"),
        ("club", "/u/13"),
        ("terminal", "/go?url=/elsewhere"),
    ],
)
def test_not_found(port: int, name: str, path: str) -> None:
    assert get(port, name, path).status == 404

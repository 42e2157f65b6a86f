"""Parts of a site that never end, beside the real ones that look like them."""

from hashlib import md5
from itertools import count
from urllib.parse import quote

import pytest

from aggregator.crawl.traps import is_dated
from aggregator.urls import parse_url
from tests.support.web import page

POSTS = 12


class Everywhere(dict):
    """The routes of a site that answers at any address."""

    def __init__(self, answer):
        super().__init__({"/robots.txt": ""})
        self._answer = lambda request: answer(request.hit.path)

    def get(self, path, _=None):
        return super().get(path, self._answer)


def links(*hrefs):
    return "".join(f'<a href="{href}">→</a> ' for href in hrefs)


def blog(trap=lambda path: None, first_links=(), tail=lambda: ""):
    """Its posts are in a chain, so that anything wide would be read before the last."""

    def answer(path):
        if (answer := trap(path)) is not None:
            return answer
        n = int(path.partition("?")[0].partition(";")[0].removeprefix("/").removeprefix("p") or 0)
        end = tail()
        return page(f"post{n}", links(*first_links, f"/{end}", f"/p{min(n + 1, POSTS)}{end}"))

    return Everywhere(answer)


def titles(project, host):
    return [line["title"] for line in project.lines("pages.jsonl") if f"//{host}" in line["url"]]


def test_traps_do_not_use_up_the_pages(web, project):
    ids = count(0xABCDE0)

    def calendar(path):
        if path.startswith("/cal"):
            year, month = (int(pair.partition("=")[2]) for pair in path.split("&"))
            near = (divmod(year * 12 + month - 1 + step, 12) for step in (-12, -1, 1, 12))
            more = links(*(f"/cal?year={y}&month={m + 1}" for y, m in near))
            return page(f"{year}年{month}月", f"<td>{month}</td><p>没有活动</p>{more}")
        return None

    def growing(path):
        return page(f"at {path}", links("x/", "y/z/")) if path.endswith(("x/", "z/")) else None

    def echo(path):
        return page(f"at {path}", links(f"{path}/on")) if path.startswith("/on") else None

    sites = {
        "php.test": blog(tail=lambda: f"?PHPSESSID={next(ids):x}"),
        "java.test": blog(tail=lambda: f";jsessionid={next(ids):x}"),
        "forum.test": blog(tail=lambda: f"?sid={next(ids):032x}"),
        "own.test": blog(tail=lambda: f"?visitor=k{next(ids)}"),
        "calendar.test": blog(calendar, ["/cal?year=2020&month=5"]),
        "growing.test": blog(growing, ["x/", "y/z/"]),
        "echo.test": blog(echo, ["/on"]),
    }
    web.routes.update(sites)
    project.crawl(*sites, pages=POSTS + 5)
    for host in sites:
        assert {f"post{n}" for n in range(POSTS + 1)} <= set(titles(project, host)), host
        assert len(web.asked(host)) < POSTS + (35 if host == "calendar.test" else 10), host
    assert not any("sess" in line["url"].lower() for line in project.lines("pages.jsonl"))


def token(n):
    return md5(str(n).encode()).hexdigest()


def test_traps_of_no_known_kind_are_told_by_their_pages(web, project):
    ids = map(token, count())

    def trap(start, answer):
        return blog(lambda path: answer(path) if path.startswith("/t") else None, [start])

    def forum(address):
        def answer(path):
            boards = (address.format(id=next(ids), board=board) for board in "abc")
            return page(f"board {path.partition('?')[0][-1]}", links(*boards))

        return trap(address.format(id=next(ids), board="a"), answer)

    def login(path):
        back = quote(path, safe="")
        return page(f"Log in to see {path}", links(f"/tin?next={back}", f"/tup?next={back}"))

    def calendar(name, text):
        def answer(path):
            n = int(path.partition("=")[2])
            return page(text(n), links(f"/t?{name}={n - 1}", f"/t?{name}={n + 1}"))

        return trap(f"/t?{name}=0", answer)

    def one_session_a_page(path):
        n, session = int(path.partition("/p")[2] or 0), next(ids)
        ahead = range(min(n + 1, POSTS) + 1)
        return page(f"post{n}", links(*(f"/s/{session}/p{m}" for m in ahead)))

    def maze(path):
        return page(f"room {path}", links(*(f"{path}{door}" for door in range(300))))

    sites = {
        "path.test": forum("/t/{id}/{board}"),
        "token.test": forum("/t{board}?token={id}"),
        "login.test": trap("/tin", login),
        "offset.test": calendar("offset", lambda n: f"{2000 + n // 12}年{n % 12 + 1}月"),
        "request.test": calendar("month", lambda n: f"Month {n}, request {next(ids)}"),
        "session.test": Everywhere(one_session_a_page),
    }
    web.routes.update(sites, **{"maze.test": trap("/t/1", maze)})
    project.crawl(*sites, "maze.test", pages=2 * POSTS + 2)
    for host in (*sites, "maze.test"):
        assert {f"post{n}" for n in range(POSTS + 1)} <= set(titles(project, host)), host
        assert len(web.asked(host)) < 2 * POSTS + 35, host
    for host in sites.keys() - {"session.test"}:
        assert len(titles(project, host)) < 2 * POSTS + 2, host


def test_real_series_are_read_to_their_end(web, project):
    months = [f"/{year}/{month:02}/" for year in range(2018, 2022) for month in range(1, 13)]
    archive = {"/": page("home", links(months[0]))}
    for n, month in enumerate(months):  # with a year in which nothing was written
        posts = [] if 10 <= n < 22 else [f"{month}{100 + n}.html"]
        archive[month] = page(month, links(*posts, *months[n + 1 : n + 2]))
        archive |= {post: page(f"Post {n}") for post in posts}
    photos = {month: page(month, "<img src=a.png>") for month in months}
    paged = {f"/?page={n}": page(f"page {n}", links(f"?page={n + 1}")) for n in range(40)}
    stories = {f"/story?sid=a{n:031x}": page(f"story {n}") for n in range(5)}
    translated = {
        "/": page("home", links("a/", "/en/")),
        "/en/": page("English", links("a/", "/")),
        "/a/": page("甲"),
        "/en/a/": page("A"),
    }
    hexes = [f"/p/{token(n)}" for n in range(40)]
    chain = {at: page(at[3:], links(*hexes[n + 1 : n + 2])) for n, at in enumerate(hexes)}
    lists = {"/": page("home", links("/page/0"))}
    for n, post in enumerate(hexes):  # the lists all read alike, and so do two of the posts
        lists[f"/page/{n}"] = page("Older", links(post, f"/page/{min(n + 1, 39)}"))
        lists[post] = page("Private" if n in (3, 4) else f"Post {n}")
    sites = {
        "chain.test": {"/": page("home", links(hexes[0])), **chain},
        "lists.test": lists,
        "translated.test": translated,
        "archive.test": archive,
        "photos.test": {"/": page("home", links(*photos)), **photos},
        "paged.test": {"/": page("home", links("?page=0")), **paged, "/?page=40": page("last")},
        "stories.test": {"/": page("home", links(*stories)), **stories},
    }
    web.routes.update(sites)
    project.crawl(*sites, pages=200)
    assert sum(title.startswith("Post") for title in titles(project, "archive.test")) == 36
    assert sum(title.startswith("Post") for title in titles(project, "lists.test")) == 38
    for host in ("chain.test", "translated.test", "photos.test", "paged.test", "stories.test"):
        assert len(titles(project, host)) == len(sites[host])


@pytest.mark.parametrize(
    "location",
    "/cal/2020/5 /2020-05-01.html /?m=202005 /e?d=01.05.2020 /2020/may/ /c?t=1700000000 /c?week=-3".split(),
)
def test_dates_in_addresses(location):
    assert is_dated(parse_url(f"http://a.test{location}"))
    assert not is_dated(parse_url("http://a.test/page/12345?p=7"))

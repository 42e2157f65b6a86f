"""From an address to a plan that gives every row, on a real server and in a real Chromium."""

import asyncio
import json
from dataclasses import replace
from itertools import count
from urllib.parse import parse_qsl, urlsplit

import pytest

from aggregator.errors import InputError
from aggregator.learning.checks.plans import check
from aggregator.learning.exploring import explore
from aggregator.net.network import Network
from aggregator.seeker import parse_plan
from aggregator.seeker.harvest import Harvest
from aggregator.seeker.runner import PlanRun
from aggregator.urls import parse_url
from tests.support.web import Answer, page

BOOKS = [{"title": f"A history of tea, part {n}", "author": f"Writer {n}"} for n in range(10)]
TITLES = [book["title"] for book in BOOKS]
SHOW = """const show = books => app.innerHTML += books.map(b =>
    `<div class="book"><h2><a href="/b/${b.author.slice(7)}">${b.title}</a></h2><p>${b.author}</p></div>`
).join("");"""


@pytest.fixture
def network(web):
    return Network(dns_servers=[web.dns_server], robots_agent=None)


def as_json(data, **headers):
    return Answer(json.dumps(data), headers={"Content-Type": "application/json", **headers})


def api(answer):
    """A route whose `answer` is given the query's parameters."""

    def route(request):
        found = answer(dict(parse_qsl(urlsplit(request.path).query)))
        return found if isinstance(found, Answer) else as_json(found)

    return route


def four(start):
    return BOOKS[int(start) : int(start) + 4]


def after(start):
    return int(start) + 4 if int(start) + 4 < len(BOOKS) else None


def explored(web, network, path="/", **values):
    return asyncio.run(explore(parse_url(web.url("shop.test", path)), network, values))


def titles(found, network):
    async def crawl():
        run = PlanRun(parse_plan(json.dumps(found.proposals[0].draft)))
        async with network.fetcher(run.names_server) as fetcher:
            rows = run.harvests(fetcher, network)
            return [row.fields["title"] async for row in rows if isinstance(row, Harvest)]

    return asyncio.run(crawl())


def shell(script):
    menu = "".join(f'<a href="/c{n}">Category number {n}</a>' for n in range(6))
    return page(
        "Shop", f'<nav>{menu}</nav><main id="app">Loading</main><script>{SHOW}{script}</script>'
    )


def by_link(query):
    at = query.get("at", 0)
    return as_json(four(at), Link=f'</api?at={after(at)}>; rel="next"' if after(at) else None)


def by_address(query):
    at = query.get("at", 0)
    return {"books": four(at), "links": {"next": after(at) and f"/api?at={after(at)}"}}


def by_cursor(query):
    at = query.get("after", "c0")[1:]
    return {"books": four(at), "info": {"endCursor": f"c{int(at) + 4}", "hasMore": bool(after(at))}}


def by_links(query):
    at = query.get("at", 0)
    links = [{"rel": "next", "href": f"/api?at={after(at)}"}] if after(at) else []
    return {"books": four(at), "links": links}


def by_last_id(query):
    at = int(query.get("starting_after", 0))
    books = [book | {"id": number} for number, book in enumerate(four(at), at + 1)]
    return {"books": books, "has_more": bool(after(at))}


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("", by_link),
        ("", by_address),
        ("", by_cursor),
        ("?pageNo=0", lambda q: four(4 * int(q["pageNo"]))),
        ("?start=0&limit=50", lambda q: four(q["start"])),
        ("", lambda q: {"total": 10, "books": four(4 * int(q.get("page", 1)) - 4)}),
        ("", lambda q: {"total": 10, "books": four(q.get("offset", 0))}),
        ("", lambda q: four(4 * int(q.get("page", 1)) - 4)),
        ("?limit=4", lambda q: four(q.get("skip", 0))),
        ("?seite=1", lambda q: four(4 * int(q["seite"]) - 4)),
        ("?shop=1&blatt=0&n=4", lambda q: four(4 * int(q["blatt"]))),
        ("?o=0&n=4", lambda q: four(q["o"])),
        ("", by_links),
        ("", by_last_id),
    ],
)
def test_each_kind_of_pager_leads_to_every_row(web, network, query, answer):
    web.add("shop.test", {"/api": api(answer)})
    assert titles(explored(web, network, f"/api{query}"), network) == TITLES


@pytest.mark.parametrize("query", ["page=2", "page=3", "offset=4"])
def test_a_list_may_be_started_at_a_later_page(web, network, query):
    def answer(asked):
        return {"total": 10, "books": four(asked.get("offset") or 4 * int(asked["page"]) - 4)}

    web.add("shop.test", {"/api": api(answer)})
    found = explored(web, network, f"/api?{query}")
    plan = parse_plan(json.dumps(found.proposals[0].draft))
    checked = asyncio.run(check(plan, found.page, network))
    assert not checked.is_wrong
    assert "starts_midway" in [finding.kind for finding in checked.findings]


def test_a_page_number_in_the_path_is_counted(web, network):
    web.add("shop.test", {f"/page/{n + 1}.json": as_json(four(4 * n)) for n in range(4)})
    assert titles(explored(web, network, "/page/1.json"), network) == TITLES


def test_a_bare_number_that_ends_the_path_is_counted_aloud(web, network):
    web.add("shop.test", {f"/books_{n + 1}.json": as_json(four(4 * n)) for n in range(4)})
    found = explored(web, network, "/books_1.json")
    assert titles(found, network) == TITLES
    assert "“books_1” is taken to count the pages" in found.note


def test_a_category_that_ends_the_path_is_not_counted(web, network):
    web.add("shop.test", {f"/categories/{n + 1}": as_json(four(4 * n)) for n in range(3)})
    assert titles(explored(web, network, "/categories/1"), network) == TITLES[:4]


def shuffled(query):
    return [BOOKS[n] for n in ((7, 2, 9, 0), (5, 1, 8, 3))[int(query["k"]) - 1]]


def on_shelf(query):
    return [book | {"shelf": int(query["k"])} for book in four(4 * int(query["k"]) - 4)]


@pytest.mark.parametrize(
    ("query", "answer", "note"),
    [
        ("?k=1", shuffled, "A higher “k” gives other rows"),
        ("?k=1", on_shelf, "does not say whether these are all"),
        ("?cat=1", lambda q: four(4 * int(q["cat"]) - 4), "does not say whether"),
        ("?min=0", lambda q: four(q["min"]), "does not say whether"),
        ("?year=2020", lambda q: four(4 * (int(q["year"]) - 2020)), "does not say whether"),
        ("", lambda q: four(4 * int(q.get("seite", 1)) - 4), "does not say whether"),
        ("?k=1", lambda q: {"total": 4, "books": four(4 * int(q["k"]) - 4)}, ""),
    ],
)
def test_a_number_that_may_be_no_pager_is_left_alone_aloud(web, network, query, answer, note):
    web.add("shop.test", {"/api": api(answer)})
    found = explored(web, network, f"/api{query}")
    assert list(found.proposals[0].draft["header"]) == ["uri"]
    assert note in found.note if note else not found.note


def test_a_list_that_is_new_each_time_gets_no_pager(web, network):
    numbers = count()
    web.add("shop.test", {"/api": api(lambda _: [{"title": f"No. {next(numbers)}"} for _ in "ab"])})
    assert list(explored(web, network, "/api").proposals[0].draft["header"]) == ["uri"]


@pytest.mark.parametrize(
    "more", [{"total": 10}, {"count": 10}, {"meta": {"pages": 3}}, {"next_cursor": "x"}]
)
def test_a_parameter_that_turns_no_page_is_not_taken_and_the_rest_is_missed_aloud(
    web, network, more
):
    web.add("shop.test", {"/api": as_json({**more, "books": four(0)})})
    found = explored(web, network, "/api?page=1")
    assert list(found.proposals[0].draft["header"]) == ["uri"]
    assert "more rows" in found.note


def test_only_a_page_with_no_good_list_asks_for_a_browser(web, network):
    cards = "".join(f"<div class=book><h2>{b['title']}</h2><p>{b['author']}</div>" for b in BOOKS)
    web.add("shop.test", {"/": page("Shop", f"<main>{cards}</main><script>1</script>"), "/app": shell("")})  # fmt: skip
    network = replace(network, chromium="/no/such/chromium")
    assert not explored(web, network).note
    assert "takes a working browser: Chromium can't start" in explored(web, network, "/app").note
    with pytest.raises(InputError, match="takes a working browser"):
        explored(web, network, "/app", title=TITLES[0])


def test_the_json_that_the_page_shows_is_preferred_without_its_secrets(web, network, chromium):
    def books(request):
        if "X-Requested-With" not in request.headers:
            return Answer("No", 403)
        return as_json({"list": four(4 * json.loads(request.hit.body)["query"]["page"] - 4)})

    script = """fetch("/unseen");
        const load = page => fetch("/api?token=hunter2", {method: "POST",
            headers: {"X-Requested-With": "XHR"}, body: JSON.stringify({query: {page}}),
        }).then(r => r.json()).then(data => show(data.list));
        load(1).then(() => load(2))"""
    unseen = [{"title": f"Another long title {n}", "author": f"Nobody {n}"} for n in range(50)]
    home = Answer(shell(script), headers={"Set-Cookie": "visit=hunter3"})
    web.add("shop.test", {"/": home, "/api": books, "/unseen": as_json(unseen)})
    found = explored(web, replace(network, chromium=chromium))
    assert "hunter" not in json.dumps(found.proposals[0].draft)
    assert titles(found, replace(network, chromium="/no/such/chromium")) == TITLES


def test_json_that_needs_a_cookie_leaves_rendering_and_scrolling_for_the_rest(
    web, network, chromium
):
    def books(request):
        return as_json({"total": 30, "list": BOOKS if "Cookie" in request.headers else BOOKS[:1]})

    home = shell("fetch('/api').then(r => r.json()).then(data => show(data.list))")
    web.add("shop.test", {"/": Answer(home, headers={"Set-Cookie": "visit=1"}), "/api": books})
    found = explored(web, replace(network, chromium=chromium), title=TITLES[1])
    draft = found.proposals[0].draft
    assert draft["header"] == {
        "uri": web.url("shop.test"),
        "render": True,
        "next": {"scroll": True},
    }
    assert found.proposals[0].rows == len(BOOKS)


def test_the_state_that_the_page_shows_is_preferred_to_rendering(web, network, chromium):
    unseen = [{"title": f"Another long title {n}", "author": f"Nobody {n}"} for n in range(50)]
    state = json.dumps({"other": unseen, "books": BOOKS})
    web.add("shop.test", {"/": shell(f"window.state = {state}; show(state.books)")})
    found = explored(web, replace(network, chromium=chromium))
    assert titles(found, replace(network, chromium="/no/such/chromium")) == TITLES


def loading(web, network, chromium, request, answer, path="/api"):
    """The note and the plan's text for a page whose script makes this request."""
    home = shell(f"fetch({request}).then(r => r.json()).then(show)")
    web.add("shop.test", {"/": home, path: answer})
    found = explored(web, replace(network, chromium=chromium))
    return found, json.dumps(found.proposals[0].draft)


def posting(body):
    return f"'/api', {{method: 'POST', body: {body}}}"


@pytest.mark.parametrize(
    "request_",
    [
        "'/api?c=x7Kq2&n=50'",
        "'/api?x7Kq2'",
        posting("JSON.stringify({who: {c: 'x7Kq2'}, n: 50})"),
        posting("new URLSearchParams({c: 'x7Kq2', n: 50})"),
    ],
)
def test_a_short_code_that_is_not_needed_is_left_out(web, network, chromium, request_):
    found, text = loading(web, network, chromium, request_, lambda _: as_json(BOOKS))
    assert "x7Kq2" not in text
    assert "copies" not in found.note
    assert "leaves these out" in found.note
    assert titles(found, replace(network, chromium="/no/such/chromium")) == TITLES


def test_a_filter_that_the_first_rows_do_not_show_is_kept(web, network, chromium):
    _, text = loading(web, network, chromium, "'/api?in=last30days'", lambda _: as_json(BOOKS))
    assert "in=last30days" in text


@pytest.mark.parametrize("secret", ["x7Kq2", "sesame", "4821"])
def test_a_value_without_which_the_site_refuses_is_a_secret(web, network, chromium, secret):
    answer = api(lambda q: BOOKS if q.get("c") == secret else Answer("No", 401))
    found, _ = loading(web, network, chromium, f"'/api?c={secret}'", answer)
    assert found.proposals[0].draft["header"] == {"uri": web.url("shop.test"), "render": True}


def test_any_other_value_that_is_copied_is_named(web, network, chromium):
    answer = api(lambda q: BOOKS if q.get("c") == "x7Kq2" else {"error": "no"})
    address = "/v2/a8f3k/api?c=x7Kq2&stock=some&n=50"
    found, text = loading(web, network, chromium, repr(address), answer, "/v2/a8f3k/api")
    assert address in text
    assert "request: c, stock, a8f3k. See that none is a key" in found.note

"""The pager against small sites on loopback: all the rows, or a failure that names the page."""

import asyncio
import json
from collections import Counter
from urllib.parse import parse_qsl, urlsplit

import pytest

from aggregator.errors import CrawlError
from aggregator.net.network import Network
from aggregator.seeker import Plan
from aggregator.seeker.harvest import harvest_page
from aggregator.seeker.paging import AdaptivePace, Opened, Pager
from aggregator.seeker.requests import PageRequests
from aggregator.seeker.session import Session
from aggregator.seeker.source import Source
from aggregator.seeker.variables import Variables
from tests.support.web import Answer, redirect

ITEMS = [{"css": "li", "fields": {"v": {}}}]
DATA = [{"jmespath": "data.list", "fields": {"v": "@"}}]
COUNTED = {"pageParam": "page", "params": {"page": 1}}
LINKED = {"next": "a.next"}
ALL = list("12345")
CHALLENGE = "<title>Just a moment...</title><p>Enable JavaScript and cookies to continue"


def framed(content, pager=""):
    return (
        "<title>Tea shop</title><header class=top><a href=/about>About</a> <a href=/in>登录</a>"
        f"</header><main><ul class=goods>{content}</ul><div class=pager>{pager}</div></main>"
        "<footer id=foot>All rights reserved</footer>"
    )


def onward(number):
    return f'<a class=next href="/?page={number + 1}">下一页</a>'


def shop(number, pager=True):
    return framed(f"<li>{number}</li>", onward(number) if pager and number < 5 else "")


def api(rows, **beside):
    return {"code": 0, "msg": "ok", "data": {"list": rows, **beside}}


class Listing:
    """Runs a pager over `site`, a function of the page's number and the request."""

    def __init__(self, web):
        self.web, self.pace = web, AdaptivePace((0, 0))

    def serve(self, site, first=1):
        self.asked = Counter()

        def route(request):
            self.hit = request.hit
            self.query = dict(parse_qsl(urlsplit(request.hit.path).query))
            number = int(self.query.get("page", first))
            self.asked[number] += 1
            return as_answer(site(number))

        self.web.add("a.localhost", {"/": route})

    def rows(self, header, tracks=ITEMS, *, position=None, secrets=None):
        header = header | {"uri": self.web.url("a.localhost", header.get("uri", "/"))}
        plan = Plan(header=header, tracks=tracks)
        variables = Variables(plan.variables, secrets or {})
        requests = PageRequests(plan.header, variables, None, ())
        self.found = []

        async def read():
            async with Network().fetcher(lambda url: url.host == "a.localhost") as fetcher:
                session = Session(fetcher, {}, variables, [requests.first().url])

                async def open_page(query):
                    reply = await session.open(query)
                    source = Source(reply.text(), reply.url, content_type=reply.content_type)
                    return Opened(source, reply.headers)

                self.pager = Pager(
                    plan.header,
                    requests,
                    open_page,
                    lambda source: harvest_page(plan, source),
                    position=json.loads(json.dumps(position)),
                    pace=self.pace,
                )
                async for _, page in self.pager.pages():
                    self.found += [row.fields["v"] for row in page.harvests]

        asyncio.run(read())
        assert self.pager.ending
        return self.found


def as_answer(value):
    if isinstance(value, dict | list):
        return Answer(json.dumps(value), headers={"Content-Type": "application/json"})
    return value


@pytest.fixture
def listing(web):
    return Listing(web)


OBSTACLES = {
    "a notice": "<title>提示</title><p>您的访问过于频繁，请稍后再试。",
    "a notice in the frame": framed("<p>Too many requests"),
    "a notice with bullets": "<h1>Something went wrong</h1><ul><li>Reload</li><li>Write to us</ul>",
    "an error in the frame": framed("<p>系统错误"),
    "unknown words": "<h1>Bitte warten Sie</h1>",
    "unknown words in the frame": framed("<p>Bitte warten Sie", onward(3)),
    "a blank page": "",
    "a challenge": CHALLENGE,
    "a login form": framed("<form><input type=password></form>"),
    "HTTP 403": Answer("no", 403),
    "HTTP 500": Answer("no", 500),
    "the start again": redirect("/"),
}


@pytest.mark.parametrize("header", [COUNTED, LINKED], ids=["counted", "linked"])
@pytest.mark.parametrize("name", OBSTACLES)
def test_an_obstacle_fails_if_it_stays_and_costs_nothing_if_it_goes(listing, name, header):
    def site(number):
        if number == 3 and is_blocked():
            return OBSTACLES[name]
        return shop(number, pager=header is LINKED) if number <= 5 else framed("")

    listing.serve(site)
    is_blocked = lambda: True  # noqa: E731
    with pytest.raises(CrawlError, match=r"/\?page=3: "):
        listing.rows(header)
    assert listing.found == ["1", "2"]
    assert listing.asked[3] >= 3
    listing.serve(site)
    is_blocked = lambda: listing.asked[3] < 3  # noqa: E731
    assert listing.rows(header) == ALL


@pytest.mark.parametrize("header", [COUNTED, LINKED], ids=["counted", "linked"])
def test_a_dead_next_link_is_not_the_end(listing, header):
    listing.serve(lambda n: Answer(status=404) if n == 3 else shop(n))
    with pytest.raises(CrawlError, match="HTTP 404"):
        listing.rows(header)
    assert listing.rows(header | {"endStatus": 404}) == ["1", "2"]


@pytest.mark.parametrize(
    "pager", ["共 5 页", "共5条", '<a href="?page=3">3</a><a href="?page=4">4</a>']
)
def test_an_empty_page_is_not_the_end_while_the_pager_says_more(listing, pager):
    listing.serve(lambda n: framed(f"<li>{n}</li>" * (n < 3), pager))
    with pytest.raises(CrawlError, match="is empty, but the"):
        listing.rows(COUNTED)


PAST_THE_END = {
    "an empty frame": framed(""),
    "words": "<p>没有更多了",
    "words that ask to try again": framed("<p>No results. Try again with other words"),
    "unknown words in the frame": framed("<p>Keine Treffer"),
    "a placeholder row": framed("<li>暂无数据</li>"),
    "HTTP 404": Answer(status=404),
    "a soft 404": "<h1>Page not found</h1>",
    "the last page": shop(5),
    "the first page": shop(1, pager=False),
    "a redirect to the start": redirect("/?page=1"),
}


@pytest.mark.parametrize("pager", [True, False])
@pytest.mark.parametrize("name", PAST_THE_END)
def test_an_honest_end_is_asked_for_once(listing, name, pager):
    listing.serve(lambda n: shop(n, pager) if n <= 5 else PAST_THE_END[name])
    assert listing.rows(COUNTED) == ALL
    assert listing.asked[6] == 1


def test_any_answer_is_the_end_after_the_page_that_says_it_is_last(listing):
    listing.serve(lambda n: framed(f"<li>{n}</li>", "共5页") if n <= 5 else Answer("", 400))
    assert listing.rows(COUNTED) == ALL


def test_a_pinned_row_is_no_page(listing):
    listing.serve(lambda n: framed("<li>top</li>" + f"<li>{n}</li>" * (n < 3)))
    assert listing.rows(COUNTED) == ["top", "1", "top", "2"]


@pytest.mark.parametrize(
    "last",
    [
        "",
        '<a class="next disabled" href="?page=6">下一页</a>',
        '<span class=disabled><a class=next href="?page=6">下一页</a></span>',
        '<a class=next href="?page=5">下一页</a>',
        '<a class=next href="javascript:;">下一页</a>',
    ],
)
def test_the_last_page_leads_nowhere(listing, last):
    listing.serve(lambda n: shop(n) if n < 5 else framed("<li>5</li>", last))
    assert listing.rows(LINKED) == ALL
    assert listing.asked == Counter(range(1, 6))


@pytest.mark.parametrize("header", [COUNTED, LINKED], ids=["counted", "linked"])
@pytest.mark.parametrize("row", ["", "<li>5</li>"])
def test_a_site_that_always_shows_a_next_link(listing, header, row):
    listing.serve(lambda n: framed(f"<li>{n}</li>" if n <= 5 else row, onward(n)))
    assert listing.rows(header) == ALL
    assert listing.asked[6] == 1


def test_a_next_link_that_leads_back(listing):
    listing.serve(lambda n: framed(f"<li>{n}</li>", onward(n if n < 3 else 1)))
    with pytest.raises(CrawlError, match=r"page=3: its next link leads back"):
        listing.rows(LINKED)


@pytest.mark.parametrize("selector", [".pager a", ".pager a::attr(href)"])
@pytest.mark.parametrize("labels", [("上一页", "下一页"), ("Zurück", "Weiter"), ("‹", "›"), None])
def test_next_goes_forward_though_it_matches_more(listing, labels, selector):
    def site(number):
        links = {n: n for n in range(1, 6) if n != number}
        if labels:
            links = dict(zip((number - 1, number + 1), labels, strict=True))
        pager = (f'<a href="?page={n}">{text}</a>' for n, text in links.items() if 1 <= n <= 5)
        return framed(f"<li>{number}</li>", "".join(pager))

    listing.serve(site)
    assert listing.rows({"next": selector}) == ALL


def test_a_parameter_that_the_site_ignores(listing):
    listing.serve(lambda n: shop(1))
    with pytest.raises(CrawlError, match="ignored `p`"):
        listing.rows({"pageParam": "p"})
    listing.serve(lambda n: shop(1, pager=False))
    assert listing.rows({"pageParam": "p"}) == ["1"]
    assert "ignored `p`" in listing.pager.ending


def test_expect_and_end(listing):
    listing.serve(lambda n: shop(n, pager=False) if n < 3 else "<h1>Fin</h1>")
    with pytest.raises(CrawlError, match="does not match `expect`"):
        listing.rows(COUNTED | {"expect": "h2"})
    assert listing.rows(COUNTED | {"expect": "h1, ul"}) == ["1", "2"]
    assert listing.rows(COUNTED | {"end": "h1"}) == ["1", "2"]
    assert listing.rows(COUNTED | {"end": "//li[.='1']"}) == ["1"]


def test_max_pages_is_said_only_if_there_may_be_more(listing):
    listing.serve(shop)
    assert listing.rows(LINKED | {"maxPages": 2}) == ["1", "2"]
    assert "maxPages" in listing.pager.ending
    assert listing.rows(LINKED | {"maxPages": 5}) == ALL
    assert "maxPages" not in listing.pager.ending


@pytest.mark.parametrize(
    ("answer", "is_end"),
    [
        ({"code": 429, "data": None}, False),
        ({"code": 0, "msg": "操作太快", "data": {"list": []}}, False),
        ({"code": -1, "msg": "", "data": {"list": []}}, False),
        ({"error": {"message": "boom"}}, False),
        ("<p>Oops", False),
        (api([]), True),
        (api(None), True),
        ({"code": 1, "msg": "没有更多数据", "data": None}, True),
    ],
)
def test_json_that_has_no_rows(listing, answer, is_end):
    listing.serve(lambda n: api([n]) if n < 3 else answer)
    header = {"pageParam": "page", "uri": "/?page=1", "method": "post"}
    if is_end:
        assert listing.rows(header, DATA) == [1, 2]
    else:
        with pytest.raises(CrawlError, match="page=3"):
            listing.rows(header, DATA)
    assert listing.asked[3] == (1 if is_end else 3)


@pytest.mark.parametrize("is_given", [True, False])
@pytest.mark.parametrize("step", [1, 10])
@pytest.mark.parametrize("first", [0, 1])
def test_counting_from_zero_or_one(listing, first, step, is_given):
    everything = [str(n) for n in range(3 * step)]
    listing.serve(lambda n: "".join(f"<li>{v}" for v in everything[n - first :][:step]), first)
    header = {"pageParam": "page", "pageStep": step, "params": {"page": first} if is_given else {}}
    assert listing.rows(header) == everything


@pytest.mark.parametrize(
    "names", [("_1", "_2"), ("_0", "_1", "_2"), ("", "_1", "_2"), ("", "_2", "_3"), ("_0",)]
)
def test_a_number_in_the_path(listing, web, names):
    web.add("a.localhost", {f"/list{name}.html": framed(f"<li>p{name}") for name in names})
    rows = listing.rows({"uri": "/list_{page}.html", "pageParam": "page"})
    assert rows == [f"p{name}" for name in names]


def test_a_first_page_that_is_elsewhere(listing, web):
    web.add("a.localhost", {"/list_2.html": "<li>2"})
    header = {"uri": "/list_{page}.html", "pageParam": "page"}
    with pytest.raises(CrawlError, match=r"list_1.html: HTTP 404. If the first page"):
        listing.rows(header)
    assert listing.rows(header | {"params": {"page": 2}}) == ["2"]
    assert web.hits[-1].path == "/list_13.html"


@pytest.mark.parametrize("end", [None, "", False])
def test_a_cursor_keeps_its_type_in_a_json_body(listing, end):
    pages = {None: api([1], after=7), 7: api([], after="x"), "x": api([2], after=end)}
    listing.serve(lambda _: pages[json.loads(listing.hit.body).get("vars", {}).get("after")])
    header = {"json": {"q": 1}, "next": {"jmespath": "data.after", "param": "vars.after"}}
    assert listing.rows(header, DATA) == [1, 2]


def test_a_cursor_from_a_hidden_input_into_a_form(listing):
    pages = {b"q=1": '<li>1</li><input name=at value="a+b=">', b"q=1&at=a%2Bb%3D": "<li>2"}
    listing.serve(lambda _: pages[listing.hit.body])
    header = {"method": "post", "params": {"q": 1}, "next": {"css": "input", "param": "at"}}
    assert listing.rows(header) == ["1", "2"]


def test_a_repeated_cursor_is_the_end_only_on_an_empty_page(listing):
    header = {"next": {"jmespath": "data.after", "param": "page"}}
    listing.serve(lambda n: api([n] * (n < 3), after=min(n + 1, 3)))
    assert listing.rows(header, DATA) == [1, 2]
    listing.serve(lambda n: api([n], after=min(n + 1, 3)))
    with pytest.raises(CrawlError, match="its cursor leads back"):
        listing.rows(header, DATA)


def test_a_link_in_json_or_in_a_header(listing):
    def site(number):
        link = f"/?page={number + 1}&a=1,2" if number < 3 else None
        header = '</?page=1>; rel="first"' + (f', <{link}>; title="a, b"; rel=next' if link else "")
        return Answer(json.dumps(api([number], next=link)), headers={"Link": header})

    listing.serve(site)
    assert listing.rows({"next": "data.next"}, DATA) == [1, 2, 3]
    assert listing.rows({"next": {"header": "Link"}}, DATA) == [1, 2, 3]


@pytest.mark.parametrize("header", [{"pageParam": "page"}, LINKED], ids=["counted", "linked"])
def test_a_position_carries_on(listing, header):
    listing.serve(lambda n: CHALLENGE if n == 4 else shop(n))
    with pytest.raises(CrawlError):
        listing.rows(header)
    listing.serve(lambda n: shop(n) if n <= 5 else framed(""))
    assert listing.rows(header, position=listing.pager.position) == ["4", "5"]
    assert (listing.pager.count, min(listing.asked)) == (5, 3)


def test_a_position_holds_no_secret(listing):
    listing.serve(lambda n: api([n], next=f"/?page={n + 1}&key=sesame-42" if n < 4 else None))
    header = {"next": "data.next", "params": {"key": "${api_key}"}}
    secrets = {"api_key": "sesame-42"}
    listing.rows(header | {"maxPages": 2}, DATA, secrets=secrets)
    assert "sesame" not in json.dumps(position := listing.pager.position)
    assert listing.rows(header, DATA, secrets=secrets, position=position) == [3, 4]


def test_the_pace_stays_slower(listing, monkeypatch):
    sleeps, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: sleeps.append(seconds) or sleep(0))
    listing.pace = AdaptivePace()
    listing.serve(lambda n: CHALLENGE if n == 2 and listing.asked[2] < 3 else shop(n))
    assert listing.rows(LINKED) == ALL
    waits = [seconds for seconds in sleeps if seconds > 0.5]
    assert (waits[:2], len(waits)) == ([2, 4], 2 + 3)


def test_inputs_are_escaped_and_never_taken_for_secrets():
    header = {
        "uri": "http://a.localhost/{kw}/?q={kw}&s=${token}",
        "encoding": "gbk",
        "each": {"kw": ["a"], "n": [1]},
        "json": {"n": "{n}", "text": "{kw}-{n} {a b}", "token": "${token}"},
    }
    plan = Plan(header=header)
    variables = Variables(plan.variables, {"token": "{n}"})
    inputs = {"kw": "茶/${token}", "n": 3}
    query = PageRequests(plan.header, variables, None, (), inputs).first()
    assert query.url.location == "/%E8%8C%B6%2F%24%7Btoken%7D/?q=%B2%E8%2F%24%7Btoken%7D&s=%7Bn%7D"
    assert json.loads(query.body) == {"n": 3, "text": "茶/${token}-3 {a b}", "token": "{n}"}


def test_a_sidebar_of_ever_new_titles_is_no_notice(listing):
    def site(number):
        title = ["Tea", "Rice", "Salt", "解决登录错误", "Too many cooks"][number - 1]
        return framed(f"<li>{number}</li>" * (number < 4)) + f"<a href=/post><b>{title}</b></a>"

    listing.serve(site)
    assert listing.rows(COUNTED) == ["1", "2", "3"]


def test_a_first_page_is_waited_for_only_if_it_is_throttled(listing):
    listing.serve(lambda n: Answer(status=403))
    with pytest.raises(CrawlError, match="HTTP 403"):
        listing.rows(LINKED)
    assert listing.asked[1] == 1
    listing.serve(lambda n: OBSTACLES["a notice"] if listing.asked[1] == 1 else shop(n))
    assert listing.rows(LINKED) == ALL


def test_a_site_that_answers_zero_with_its_last_page(listing, web):
    pages = {n: framed(f"<li>{n}", f'<a href="/p/{n + 1}">Next</a>' * (n < 3)) for n in (1, 2, 3)}
    web.add("a.localhost", {f"/p/{n}": pages[n or 3] for n in range(4)})
    assert listing.rows({"uri": "/p/{page}", "pageParam": "page"}) == ["1", "2", "3"]


def test_a_jmespath_in_end_meets_markup(listing):
    header = COUNTED | {"end": "data.left == `0`", "expect": "code == `0`"}
    listing.serve(lambda n: api([n], left=2 - n) if n != 2 or listing.asked[2] > 1 else "<p>Oops")
    assert listing.rows(header, DATA) == [1, 2]
    assert not listing.asked[3]


def test_an_api_that_ends_short_of_its_total_is_pointed_out(listing):
    listing.serve(lambda n: api([n] * (n < 3), total=9))
    assert listing.rows(COUNTED, DATA) == [1, 2]
    assert listing.pager.notes == ["The list ended at row 2, though the site counts 9 rows."]


@pytest.mark.parametrize("header", [COUNTED, LINKED], ids=["counted", "linked"])
def test_one_page_whose_next_link_gives_it_again(listing, header):
    listing.serve(lambda n: framed("<li>1</li>", onward(1)))
    assert listing.rows(header) == ["1"]
    assert listing.asked[2] == 1
    assert "gave the same rows again" in listing.pager.notes[0]


@pytest.mark.parametrize("header", [COUNTED, LINKED], ids=["counted", "linked"])
@pytest.mark.parametrize("stuck", [1, 2])
@pytest.mark.parametrize("later", ['<a href="/?page=4">4</a>', '<a href="/?page=9">尾页</a>'])
def test_a_repeated_page_is_not_the_end_while_later_ones_are_listed(listing, header, stuck, later):
    listing.serve(lambda n: framed(f"<li>{min(n, stuck)}</li>", onward(min(n, stuck)) + later))
    with pytest.raises(CrawlError, match="the pager lists later pages"):
        listing.rows(header)


@pytest.mark.parametrize("has_pager", [True, False])
@pytest.mark.parametrize(
    "other",
    [
        '<a href="/2024/05/steps">Next steps</a>',
        '<p class=nav-next><a href="/?page={before}">Neuere Beiträge</a></p>',
    ],
)
def test_a_link_that_only_sounds_like_the_next_page(listing, other, has_pager):
    def site(number):
        links = other.format(before=number - 1) + onward(number) * (has_pager and number < 5)
        return framed(f"<li>{number}</li>", links) if number <= 5 else Answer(status=404)

    listing.serve(site)
    assert listing.rows(COUNTED) == ALL


@pytest.mark.parametrize("header", [COUNTED, LINKED], ids=["counted", "linked"])
def test_excerpts_beside_the_rows_are_no_notice(listing, header):
    def site(number):
        texts = {1: [f"About {c}" for c in "abcdefghijklmnopqrstuvwxyz"], 2: ["登录失败，请求太快"]}
        posts = "".join(f"<li>{number}</li><p>{text}</p>" for text in texts.get(number, []))
        return framed(posts, onward(1) * (number == 1))

    listing.serve(site)
    assert listing.rows(header) == ["1"] * 26 + ["2"]


def test_the_last_page_again_with_a_count_that_has_moved_on(listing):
    def site(number):
        views = [listing.asked.total(), 7, 8]
        return framed(
            "".join(f"<li><b>t{min(number, 2)}{i}</b><i>{views[i]}</i>" for i in range(3))
        )

    listing.serve(site)
    tracks = [{"css": "li", "fields": {"v": "b", "views": "i"}}]
    assert len(listing.rows(COUNTED | {"maxPages": 9}, tracks)) == 6


@pytest.mark.parametrize("end", [0, "0", -1])
def test_a_cursor_that_ends_where_it_began(listing, end):
    header = {"next": {"jmespath": "data.after", "param": "page"}}
    listing.serve(lambda n: api([max(n, 1)], after=end if n == 3 else max(n, 1) + 1))
    assert listing.rows(header, DATA) == [1, 2, 3]
    listing.serve(lambda n: api([max(n, 1)], after=end if n == 3 else max(n, 1) + 1, more=True))
    with pytest.raises(CrawlError, match="says there is more"):
        listing.rows(header, DATA)


def test_a_redirect_to_the_home_page_is_the_end_unless_more_follows(listing, web):
    def serve(*numbers):
        pages = {f"/p/{n}": framed(f"<li>{n}") if n in numbers else redirect("/") for n in range(7)}
        web.add("a.localhost", pages | {"/": "<h1>Welcome</h1><p>会员登录"})

    header = COUNTED | {"uri": "/p/{page}"}
    serve(1, 2)
    assert listing.rows(header) == ["1", "2"]
    serve(1, 2, 4)
    with pytest.raises(CrawlError, match="a later one has rows"):
        listing.rows(header)


@pytest.mark.parametrize(
    "answer",
    [
        {"code": 401, "msg": "未找到登录信息"},
        {"code": 500, "msg": "查询超时，没有数据", "data": None},
    ],
)
def test_an_error_in_json_that_also_speaks_of_nothing(listing, answer):
    listing.serve(lambda n: api([n]) if n < 3 else answer)
    with pytest.raises(CrawlError, match="an error in JSON"):
        listing.rows(COUNTED, DATA)


def test_braces_that_nothing_fills_are_sent_as_they_are(listing):
    listing.serve(lambda n: api([1] * (json.loads(listing.hit.body)["page"] == 1)))
    body = {"query": "{posts{page}}", "tag": "{tea}", "page": 1}
    assert listing.rows({"uri": "/?q={word}", "json": body, "pageParam": "page"}, DATA) == [1]
    assert (listing.query, json.loads(listing.hit.body)) == ({"q": "{word}"}, body | {"page": 2})
    assert [note.split()[0] for note in listing.pager.notes] == ["{tea}", "{word}"]


@pytest.mark.parametrize("total", [{"X-WP-TotalPages": "2"}, {"X-Total-Count": "2"}])
def test_a_total_in_a_header_says_which_page_is_last(listing, total):
    listing.serve(
        lambda n: Answer(json.dumps(api([n])), headers=total) if n < 3 else Answer("", 400)
    )
    assert listing.rows(COUNTED, DATA) == [1, 2]


def test_an_empty_page_in_the_middle_is_a_gap_whatever_it_says(listing):
    listing.serve(lambda n: api([n] * (n != 3), totalPages=5))
    with pytest.raises(CrawlError, match="a later one has rows"):
        listing.rows(COUNTED, DATA)
    listing.serve(lambda n: framed("<p>暂无数据") if n == 3 else shop(n))
    with pytest.raises(CrawlError, match="a later one has rows"):
        listing.rows(COUNTED)


def test_a_next_that_stops_matching_before_the_pager_ends(listing):
    numbers = "".join(f'<a href="/?page={n}">{n}</a>' for n in range(1, 6))
    listing.serve(lambda n: framed(f"<li>{n}</li>", numbers + onward(n) * (n < 2)))
    with pytest.raises(CrawlError, match="finds no next link"):
        listing.rows(LINKED)
    back = '<a class=back href="/?page={}">上一页</a>'
    listing.serve(lambda n: framed(f"<li>{n}</li>", numbers + back.format(n - 1) * (n > 1)))
    assert listing.rows({"uri": "/?page=3", "next": "a.back"}) == ["3", "2", "1"]


def numbered(listing, web, site):
    pages = {f"/p/{n}": lambda _, n=n: site(n) for n in range(1, 9)}
    web.add("a.localhost", pages | {"/": "<h1>Welcome</h1>"})
    return listing.rows(COUNTED | {"uri": "/p/{page}"})


MISSING = {"404": Answer(status=404), "soft 404": "<h1>Page not found</h1>", "home": redirect("/")}


@pytest.mark.parametrize("gap", [{2}, {3, 4}, {2, 3, 4}])
@pytest.mark.parametrize("name", MISSING)
def test_a_gap_in_a_list_without_a_pager(listing, web, name, gap):
    with pytest.raises(CrawlError, match=f"/p/{min(gap)}: .*a later one has rows"):
        numbered(listing, web, lambda n: MISSING[name] if n in gap or n > 5 else shop(n, False))
    assert numbered(listing, web, lambda n: MISSING[name] if n > 5 else shop(n, False)) == ALL


@pytest.mark.parametrize("length", range(3, 11))
def test_a_long_gap_is_noticed(listing, length):
    listing.serve(lambda n: Answer(status=404) if 3 <= n < 3 + length else shop(n, False))
    with pytest.raises(CrawlError, match=r"page=3: .*a later one has rows"):
        listing.rows(COUNTED)


def test_an_end_that_only_missing_pages_show_is_told_and_costs_few_requests(listing):
    listing.serve(lambda n: Answer(status=404) if 3 <= n < 30 else shop(n, False))
    assert listing.rows(COUNTED) == ["1", "2"]
    assert "rows after a long gap would be left out" in listing.pager.notes[0]
    assert sorted(listing.asked) == [1, 2, 3, 4, 5, 6, 8, 13]


@pytest.mark.parametrize(("last", "header"), [("<li>3", {}), ("<li>3<li>4", {"endStatus": 404})])
def test_a_short_last_page_or_an_end_status_leaves_no_doubt(listing, last, header):
    pages = {1: framed("<li>1<li>2"), 2: framed(last)}
    listing.serve(lambda n: pages.get(n, Answer(status=404)))
    listing.rows(COUNTED | header)
    assert not listing.pager.notes
    assert max(listing.asked) <= 5


@pytest.mark.parametrize("block", [*MISSING.values(), framed("<p>Bitte warten Sie")])
def test_a_block_that_looks_like_the_end(listing, web, block):
    asked = []

    def site(number):
        asked.append(number)
        return block if 3 in asked else shop(number, pager=False)

    with pytest.raises(CrawlError, match=r"/p/3: .*(one|page) before"):
        numbered(listing, web, site)


@pytest.mark.parametrize("header", [COUNTED, LINKED], ids=["counted", "linked"])
@pytest.mark.parametrize(
    "notice", [framed("<p>Bitte warten Sie"), "<h1>Подождите</h1><ul><li>Обновите страницу</ul>"]
)
def test_a_lasting_notice_in_another_language(listing, header, notice):
    listing.serve(lambda n: shop(n) if n < 3 else notice)
    with pytest.raises(CrawlError, match=r"page=3: .*says “(Bitte|Подождите)"):
        listing.rows(header)
    assert listing.found == ["1", "2"]


@pytest.mark.parametrize("header", [COUNTED, LINKED], ids=["counted", "linked"])
@pytest.mark.parametrize(
    ("last", "pager"),
    [("<li>3", ""), ("<li>3<li>3", onward(3)), ("<li>3<li>3", '<a href="/?page=2">‹</a>')],
)
def test_an_honest_end_in_another_language(listing, header, last, pager):
    pages = {1: framed("<li>1<li>2", onward(1)), 2: framed(last, onward(2))}
    listing.serve(lambda n: pages.get(n, framed("<p>Keine Treffer", pager)))
    assert listing.rows(header)[:3] == ["1", "2", "3"]


@pytest.mark.parametrize(
    "pager",
    [
        '<a class=next href="javascript:go(2)">Weiter</a>',
        "<a class=next href=\"javascript:__doPostBack('ctl00$next','')\">›</a>",
        '<a class=next href=# onclick="more(); return false">›</a>',
        "<a class=next href=# data-page=2>›</a>",
        "<a href=#>1</a><a href=#>2</a><a class=next href=#>›</a>",
        '共 5 页<a class=next href="javascript:;">›</a>',
    ],
)
def test_a_script_link_to_more_pages_fails(listing, pager):
    listing.serve(lambda n: framed("<li>1</li>", pager))
    for selector in ("a.next", "a.next::attr(href)"):
        with pytest.raises(CrawlError, match=r"next link is a script.*click"):
            listing.rows({"next": selector})
    assert listing.rows(LINKED | {"maxPages": 1}) == ["1"]
    assert "maxPages" in listing.pager.ending


@pytest.mark.parametrize(
    "pager",
    [
        '<a href=#>1</a><a class=next href="javascript:void(0)">›</a>',
        '<a class=next href="javascript:go(1)">›</a>',
        "<a class=next href=# onclick=\"alert('Ende')\">›</a>",
        '<a class="next disabled" href="javascript:go(2)">›</a>',
        '共 1 页<a class=next href="javascript:go(2)">›</a>',
    ],
)
def test_a_script_link_on_the_only_page(listing, pager):
    listing.serve(lambda n: framed("<li>1</li>", pager))
    assert listing.rows(LINKED) == ["1"]


@pytest.mark.parametrize("header", [COUNTED, LINKED], ids=["counted", "linked"])
@pytest.mark.parametrize("start", [2, 3])
def test_a_run_that_starts_in_mid_list_is_not_short(listing, header, start):
    pages = {2: framed("<li>3<li>4", "共5条" + onward(2)), 3: framed("<li>5", "共5条")}
    listing.serve(lambda n: pages.get(n, Answer(status=404)))
    assert listing.rows(header | {"params": {"page": start}}) == ALL[2 * start - 2 :]
    assert not any("though" in note for note in listing.pager.notes)


def test_a_shortfall_after_a_start_in_mid_list_names_the_page(listing):
    listing.serve(lambda n: api([n] * (n < 5), total=9))
    assert listing.rows(COUNTED | {"params": {"page": 3}}, DATA) == [3, 4]
    assert listing.pager.notes == ["The list ended at page 4, though the site counts 9 rows."]

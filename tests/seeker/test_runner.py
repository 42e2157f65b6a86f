import asyncio
import json
import threading

import pytest

from aggregator.errors import CrawlError, InputError
from aggregator.net.network import Network
from aggregator.seeker import Plan, parse_plan, run_plan
from aggregator.seeker.checkpoint import Checkpoint
from aggregator.seeker.paging import AdaptivePace
from aggregator.seeker.runner import InputsFailed, PlanRun
from tests.support.web import Answer, redirect

ITEMS = [{"css": "li", "fields": {"v": {}}}]
GOODS = {"css": "li", "fields": {"v": "a"}, "follow": {"link": "a", "fields": {"price": "b"}}}
KINDS = {
    "css": "p",
    "fields": {"kind": {}},
    "follow": {"link": "a", "fields": {"title": "h1"}, "next": "[rel=next]", "tracks": [GOODS]},
}
CHALLENGE = "<title>Just a moment...</title><p>Enable JavaScript and cookies to continue"
LOGIN = "<form><input name=user><input type=password name=pw></form>"


class Outcome:
    """A run whose rows are kept as the spider keeps them: up to a checkpoint, if resumed."""

    def __init__(self, plan, after=None, **options):
        checkpoint, self.harvests = after or (None, [])
        self.harvests = list(self.harvests)
        self.stops, self.error = [(checkpoint, list(self.harvests))], None
        self.run = PlanRun(plan, resume=checkpoint, pace=AdaptivePace(waits=(0,)), **options)
        try:
            asyncio.run(self._collect())
        except CrawlError as error:
            self.error = error

    async def _collect(self):
        async with Network(robots_agent=None).fetcher(self.run.names_server) as fetcher:
            async for one in self.run.harvests(fetcher):
                if isinstance(one, Checkpoint):
                    stored = Checkpoint(json.loads(json.dumps(one.state)))
                    self.stops.append((stored, list(self.harvests)))
                else:
                    self.harvests.append(one)

    @property
    def rows(self):
        return [tuple(harvest.fields.values()) for harvest in self.harvests]

    @property
    def errors(self):
        return [harvest.error for harvest in self.harvests]


@pytest.fixture
def plan(web):
    def plan(routes, tracks=ITEMS, path="/", key=(), **header):
        web.add("a.localhost", routes)
        return Plan(header={"uri": web.url("a.localhost", path), **header}, tracks=tracks, key=key)

    return plan


def links(names):
    return "".join(f'<li><a href="/{name}">{name}</a>' for name in names)


def prices(names):
    return {f"/{name}": f"<b>{name}0</b>" for name in names}


SHOP = {
    "/": "<p><a href=/tea>tea</a><p>unlinked<p><a href=/bare>bare</a>"
    "<p><a href=/gone>gone</a><p><a href=/rice>rice</a>",
    "/tea": f"<a rel=next href=/tea2>next</a><h1>Tea</h1>{links('12')}",
    "/tea2": links("3"),
    "/bare": "<h1>Bare</h1>",
    "/rice": f"<h1>Rice</h1>{links('4')}",
} | prices("1234")


def test_every_combination_becomes_leading_columns(plan):
    each = {"kw": ["a b", "c", "c"], "n": {"from": 3, "to": 1, "step": 2}}
    routes = {path: lambda request: f"<li>{request.path}" for path in ("/3", "/1")}
    rows = run_plan(plan(routes, path="/{n}", params={"q": "{kw}"}, each=each))
    assert [list(row.fields.items()) for row in rows] == [
        [("kw", kw), ("n", n), ("v", f"/{n}?q={kw.replace(' ', '+')}")]
        for kw in ("a b", "c")
        for n in (3, 1)
    ]


def test_a_failed_input_costs_no_other_and_is_all_that_is_tried_again(web, plan):
    routes = {"/a": "<li>1", "/b": "<li>2</li><a href=/b2>next</a>", "/c": "<p>", "/e": "<li>5"}
    routes["/b2"] = routes["/d"] = Answer(status=500)
    many = plan(routes, path="/{k}", next="a", each={"k": list("abcde")})
    first = Outcome(many)
    assert first.rows == [("a", "1"), ("b", "2"), ("e", "5")]
    assert isinstance(first.error, InputsFailed)
    assert [line.split(":")[0] for line in str(first.error).splitlines()] == [
        "2 of 5 inputs failed",
        "  k=b",
        "  k=d",
    ]
    web.add("a.localhost", {"/b2": "<li>3", "/d": "<li>4"})
    web.hits.clear()
    second = Outcome(many, first.stops[-1])
    assert (second.error, second.rows[3:]) == (None, [("b", "3"), ("d", "4")])
    assert {hit.path for hit in web.hits} == {"/b", "/b2", "/d"}
    assert "1 of 5 inputs had no results." in second.run.notes


def test_the_python_api_keeps_the_rows_of_the_other_inputs(plan):
    many = plan({"/a": "<li>1<li>1"}, path="/{k}", each={"k": []}, key="v")
    with pytest.raises(InputsFailed) as raised:
        run_plan(many, each={"k": ["gone", "a"]})
    assert [row.fields for row in raised.value.harvests] == [{"k": "a", "v": "1"}]


@pytest.mark.parametrize(
    ("page", "message"), [("<p>", "nothing harvested"), ("<li> ", "every field is empty in 2 rows")]
)
def test_a_run_that_finds_nothing_fails_and_is_not_resumed(plan, page, message):
    outcome = Outcome(plan({"/": page}, path="/?q={k}", each={"k": [1, 2]}))
    assert message in str(outcome.error)
    assert outcome.stops == [(None, [])]


def test_listed_addresses_overlap_keep_their_order_and_get_no_secret(web, plan):
    both = threading.Barrier(2, timeout=20)

    def page(request):
        both.wait()
        return f"<li>{request.hit.host}"

    web.add("b.localhost", {"/": page})
    listed = plan({"/": page}, headers={"X-Key": "${key}"})
    urls = [web.url("b.localhost"), web.url("a.localhost")]
    outcome = Outcome(listed, urls=urls, variables={"key": "hunter2-hunter2"})
    assert outcome.rows == [("b.localhost",), ("a.localhost",)]
    assert {hit.host for hit in web.hits if "X-Key" in hit.headers} == {"a.localhost"}


def test_searches_that_a_site_keeps_in_the_session_do_not_mix(plan):
    asked = []

    def search(request):
        asked.append(request.path[-1])
        return f"<li>{asked[-1]}1</li><a href=/more>next</a>"

    routes = {"/": search, "/more": lambda _: f"<li>{asked[-1]}2"}
    outcome = Outcome(plan(routes, path="/?q={k}", next="a", each={"k": ["x", "y"]}))
    assert [v for _, v in outcome.rows] == ["x1", "x2", "y1", "y2"]


def test_rows_inherit_and_every_checkpoint_gives_the_same_rest(plan):
    shop = plan(SHOP, [KINDS])
    whole = Outcome(shop)
    assert whole.rows == [
        ("tea", "Tea", "1", "10"),
        ("tea", "Tea", "2", "20"),
        ("tea", "Tea", "3", "30"),
        ("unlinked", None, None, None),
        ("bare", "Bare", None, None),
        ("gone", None, None, None),
        ("rice", "Rice", "4", "40"),
    ]
    assert [bool(error) for error in whole.errors] == [False] * 5 + [True, False]
    assert len([note for note in whole.run.notes if note.startswith("Paging ended")]) == 1
    assert {len(rows) for _, rows in whole.stops} >= {1, 2, 3, 5}
    for stop in whole.stops[1:]:
        resumed = Outcome(shop, stop)
        assert (resumed.error, resumed.rows) == (None, whole.rows)


def test_a_resume_finds_its_row_after_the_page_has_moved(web, plan):
    goods = plan({"/": links("123")} | prices("1234"), [GOODS])
    stop = next(stop for stop in Outcome(goods).stops if len(stop[1]) == 2)
    web.add("a.localhost", {"/": links("234")})
    assert [v for v, _ in Outcome(goods, stop).rows] == list("1234")


def test_a_wall_is_an_error_on_its_row_and_a_login_box_is_not(plan):
    walls = {
        "/challenge": CHALLENGE,
        "/notice": "<p>您的访问过于频繁，请稍后再试。",
        "/login": f"<title>Sign in - Shop</title><b>Shop</b>{LOGIN}",
        "/sent": redirect("/account/login"),
    }
    fine = {
        "/box": f"<title>Tea</title><b>5</b><h2>Log in</h2>{LOGIN}",
        "/unpriced": f"<title>Rice</title><p>{'Sold out, sorry. ' * 20}</p>{LOGIN}",
        "/radio": "<p>频率: 50 Hz</p><b>7</b>",
    } | prices("12")
    routes = {"/": links(path[1:] for path in walls | fine), "/account/login": f"<b>Hi</b>{LOGIN}"}
    outcome = Outcome(plan(routes | walls | fine, [GOODS]))
    assert [bool(error) for error in outcome.errors] == [True] * 4 + [False] * 5
    assert [price for _, price in outcome.rows] == [None] * 4 + ["5", None, "7", "10", "20"]
    assert outcome.error is None


@pytest.mark.parametrize(
    ("good", "total", "trouble", "message"),
    [
        (1, 4, CHALLENGE, "3 of 4 detail pages failed"),
        (0, 3, "<p>new design", "nothing was found on 3 detail pages"),
        (0, 120, Answer(status=403), "30 detail pages in a row failed"),
    ],
)
def test_bad_details_fail_the_run_and_a_resume_mends_them(web, plan, good, total, trouble, message):
    names = range(1, total + 1)
    routes = {"/": links(names)} | dict.fromkeys(prices(names), trouble) | prices(names[:good])
    goods = plan(routes, [GOODS])
    failed = Outcome(goods)
    assert message in str(failed.error)
    assert len(web.hits) < 100
    web.add("a.localhost", prices(names))
    web.hits.clear()
    assert Outcome(goods, failed.stops[-1]).rows == [(str(n), f"{n}0") for n in names]
    assert {hit.path for hit in web.hits} == {"/", *prices(names[good:])}


def test_a_stretch_of_private_pages_is_told_from_being_blocked(web, plan):
    names = range(1, 81)
    routes = {"/": links(names)} | dict.fromkeys(prices(names), Answer(status=403))
    goods = plan(routes | prices(names[:45]), [GOODS])
    private = Outcome(goods)
    assert (private.error, len(list(filter(None, private.errors)))) == (None, 35)

    def once(request):
        return "<b>1</b>" if len(web.asked(path=request.path)) == 1 else Answer(status=403)

    web.hits.clear()
    web.add("a.localhost", dict.fromkeys(prices(names[:45]), once))
    blocked = Outcome(goods)
    assert "30 detail pages in a row failed" in str(blocked.error)
    assert len(blocked.stops[-1][1]) == 45


def test_a_parent_s_values_do_not_hide_that_its_children_have_none(plan):
    tracks = [{"css": "p", "fields": {"kind": {}}, "follow": {"link": "a", "tracks": ITEMS}}]
    outcome = Outcome(plan({"/": "<p><a href=/tea>tea</a>", "/tea": "<li> <li> "}, tracks))
    assert "tracks[0].follow: nothing was found" in str(outcome.error)


def test_a_daily_run_stops_at_known_rows_and_skips_their_details(web, plan):
    pages = {1: "pqrst9", 2: "pqrst87", 3: "pqrst65", 4: "pqrst43"}
    routes = {f"/?page={n}": links(names) for n, names in pages.items()} | prices("89")
    daily = plan(routes, [GOODS], "/?page=1", key=["v"], pageParam="page")
    outcome = Outcome(daily, is_known=lambda row: row.fields["v"] not in "89")
    assert [row for row in outcome.rows if row[1]] == [("9", "90"), ("8", "80")]
    assert {hit.path for hit in web.hits} == {"/?page=1", "/?page=2", "/?page=3", "/8", "/9"}
    assert outcome.run.notes == ["Paging ended after 3 pages: it met known rows."]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("kw.txt", "茶 叶\n#tag\na,b\n".encode()),
        ("kw.txt", "# my words\r\n 茶 叶 \r\n\r\n#tag\r\na,b\r\n#tag".encode("utf-16")),
        ("kw.csv", '\ufeffkw,\r\n茶 叶,\r\n#tag,\r\n"a,b",\r\n,\r\n'.encode()),
    ],
)
def test_values_from_a_file_as_people_save_it(plan, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    search = plan({"/": "<li>1"}, path="/?q={kw}", each={"kw": ["other"]})
    rows = run_plan(search, each={"kw": str(tmp_path / name)})
    assert [row.fields["kw"] for row in rows] == ["茶 叶", "#tag", "a,b"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("u.csv", b"url\nhttps://a.test/1,Tea", "line 2 has several columns"),
        ("u.txt", b"a.test/a,b.html\nnot one", "line 2: 'not one' is not a web address"),
        ("u.txt", b"https://a.test/ https://b.test/", "one address on each line"),
        ("u.xlsx", b"PK\3\4\0\0", "not a text file"),
        ("u.txt", b"# none yet", "no address"),
    ],
)
def test_a_bad_file_of_addresses_is_explained(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        PlanRun(Plan(header={"uri": "a.test"}), urls=str(tmp_path / name))


def nested(depth):
    return [{"follow": {"link": "a", "tracks": nested(depth - 1)}}] if depth else ITEMS


@pytest.mark.parametrize(
    ("header", "rest", "message"),
    [
        ({"uri": "a.test/{k}/{kw}", "each": {"k": [1]}}, {}, "header: {kw} has no values"),
        ({"params": {"q": "{k} {kw}"}, "each": {"k": [1]}}, {}, "header: {kw} has no values"),
        ({"each": {"kw": [1]}}, {}, "each.kw: there is no {kw}"),
        ({"uri": "a.test/{k}", "each": {"k": "tea"}}, {}, "header.each.k: should be a list"),
        ({"uri": "a.test/{k}", "each": {"k": {"from": 1}}}, {}, "header.each.k.to: is missing"),
        ({"uri": "a.test/{k}", "each": {"k": {"from": 0, "to": 10**9}}}, {}, "limit of 100,000"),
        ({"uri": "a.test/{k}", "each": {"k": []}}, {}, "pass -a each_k=FILE"),
        (
            {"uri": "a.test/{v}", "each": {"v": [1]}},
            {},
            "'v' is already a column, from header.each",
        ),
        ({}, {"key": ["vv"]}, "key: there is no field 'vv'; did you mean 'v'?"),
        ({}, {"tracks": [KINDS | {"fields": {"price": {}}}]}, "'price' is already a column"),
        ({}, {"tracks": [{"follow": {"link": "a"}}]}, "give fields or tracks"),
        ({}, {"tracks": nested(6)}, "deeper than the limit of 5 follows"),
    ],
)
def test_a_mistake_is_named(header, rest, message):
    text = json.dumps({"header": {"uri": "a.test"} | header, "tracks": ITEMS} | rest)
    with pytest.raises(InputError) as raised:
        PlanRun(parse_plan(text))
    assert message in str(raised.value)


@pytest.mark.filterwarnings("error")
def test_a_plan_with_a_range_can_be_written_and_read_again():
    plan = Plan(header={"uri": "a.test/{n}", "each": {"n": {"from": 1, "to": 3}}})
    assert parse_plan(plan.model_dump_json(by_alias=True, exclude_defaults=True)) == plan


def test_the_braces_of_graphql_are_no_placeholders():
    body = {"query": '{search(q: "{kw}") {id}}'}
    assert Plan(header={"uri": "a.test", "json": body, "each": {"kw": ["a"]}}).header.each

"""The builder's API, asked over HTTP as its page would."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlsplit

import lxml.html
import pytest

from aggregator.seeker import run_plan
from aggregator.seeker.loader import parse_plan
from tests.support.serving import ask, serving
from tests.support.web import Answer, redirect
from tests.support.web import page as html

GOODS = ["Green tea", "Black tea", "Clay teapot", "Bamboo whisk", "Iron kettle", "Paper filter"]
TOWNS = """<table><tr><th>County<th>Town<th>People
<tr><td rowspan=2>Kent<td><a href="/t/ash">Ash</a><td>3,365
<tr><td><a href="/t/deal">Deal</a><td>30,917
<tr><td>Essex<td>Epping<td>11,461</table>"""


class Builder:
    """Keeps the plan and its pages from call to call, as the browser does."""

    def __init__(self, address):
        self.address = address
        self.view = {}

    def call(self, action, **body):
        response = ask(self.address, f"/api/builder/{action}", body)
        return response.status, json.loads(response.text)

    def show(self, action, **body):
        status, self.view = self.call(action, **body)
        assert status == 200, self.view
        return self.view

    def edit(self, op, **edit):
        return self.show("edit", **self._state(), edit={"op": op, **edit})

    def refusal(self, op, **edit):
        status, problem = self.call("edit", **self._state(), edit={"op": op, **edit})
        assert status == 400, problem
        return problem["kind"], problem["field"]

    def node(self, text="", level=0, xpath="//*[@data-n][contains(text(), $text)]"):
        return int(self._copy(level).xpath(xpath, text=text)[0].get("data-n"))

    def value(self, *path):
        return self.node(json.dumps(path), xpath="//*[@data-path=$text]")

    def marked(self, numbers, level=0):
        copy = self._copy(level)
        return [copy.xpath(f"string(//*[@data-n={number}])") for number in numbers]

    @property
    def rows(self):
        return list(map(dict, self.view["rows"]))

    @property
    def plan(self):
        return json.loads(self.view["plan"])

    def run(self):
        return [row.fields for row in run_plan(parse_plan(self.view["plan"]))]

    def _state(self):
        return {"plan": self.view["plan"], "pages": self.view["pages"]}

    def _copy(self, level):
        key = self.view["pages"][level]
        return lxml.html.fromstring(ask(self.address, f"/builder/pages/{key}").text)


@pytest.fixture
def builder(project):
    (project.folder / "plans").mkdir()
    with serving(project, "--builder") as address:
        yield Builder(address)


def add_shop(web):
    def cards(numbers, pager=""):
        body = "".join(
            f'<li class="card"><img src="/i/{n}.png"><h2><a href="/p/{n}">{GOODS[n]}</a></h2>'
            f'<span class="price">${n + 1}.50</span>'
            f'<p><i class="tag">new{n}</i> <i class="tag">sale{n}</i></p></li>'
            for n in numbers
        )
        return html("Shop", f"<h1>Tea shop</h1><ul>{body}</ul><nav>{pager}</nav>")

    pages = {
        "/": cards(range(4), '<a rel="next" href="/2">Next</a> <button>Load more</button>'),
        "/2": cards([4, 5]),
        "/find?q=tea": cards([0, 1, 2]),
        "/find?q=iron": cards([3, 4]),
    }
    for n, name in enumerate(GOODS):
        reviews = [
            f'<div class="review"><a href="/u/{who}">{who}</a><q>Fine {n}{who}</q></div>'
            for who in ("ann", "bob", "cyd")
        ]
        top = f"<h1>{name}</h1><dl><dt>Origin</dt><dd>Farm {n}</dd></dl>"
        pages[f"/p/{n}"] = html(name, f'{top}{"".join(reviews[:2])}<a href="/p/{n}/2">Older</a>')
        pages[f"/p/{n}/2"] = html(name, top + reviews[2])
    pages |= {f"/u/{who}": html(who, f"<h1>Dr {who}</h1>") for who in ("ann", "bob", "cyd")}
    web.add("shop.localhost", pages)
    return web.url("shop.localhost")


def test_a_proposal_is_edited_field_by_field(builder, web):
    url = add_shop(web)
    view = builder.show("open", url=url)
    assert (view["count"], view["proposals"][0]["plan"]) == (4, view["plan"])
    assert [row["title"] for row in builder.run()] == GOODS

    other = builder.show("view", plan=view["proposals"][-1]["plan"], pages=view["pages"])
    assert (other["count"], other["pages"]) == (view["proposals"][-1]["rows"], view["pages"])

    assert builder.edit("clear")["rows"] == []
    assert builder.edit("add", node=builder.node("Black tea"))["field"] == "title"
    assert builder.edit("add", node=builder.node("Green tea"))["field"] == "link"
    assert builder.refusal("add", node=builder.node("Green tea")) == ("picked_already", "title")
    builder.edit("add", node=builder.node("$3.50"))
    builder.edit("add", node=builder.node("sale1"), all=True, name="2")
    builder.edit("add", node=builder.node(xpath="//img"), take="file")
    builder.edit("rename", name="title", to="name")
    builder.edit("move", name="price", to=0)
    assert builder.view["rows"][0] == [
        ["price", 1.5],
        ["name", "Green tea"],
        ["link", f"{url}p/0"],
        ["2", ["new0", "sale0"]],
        ["image", f"{url}i/0.png"],
    ]
    fields = builder.view["levels"][0]["fields"]
    assert (builder.marked(fields[1]["nodes"]), fields[4]["type"]) == (GOODS[:4], "file")

    heading = builder.node("Tea shop")
    assert builder.refusal("add", node=heading, name="shop") == ("outside_rows", "shop")
    assert builder.refusal("repick", name="price", node=heading) == ("outside_rows", "price")
    assert builder.refusal("repick", name="link", node=heading) == ("not_a_link", "link")
    assert builder.refusal("rename", name="link", to="name") == ("name_taken", "link")
    assert builder.refusal("remove", name="gone") == ("no_such_field", "gone")
    assert builder.refusal("add", node=9999)[0] == "no_such_node"
    assert builder.refusal("add", node=-1)[0] == "bad_request"

    builder.edit("remove", name="image")
    builder.edit("retype", name="price", type="text")
    builder.edit("repick", name="2", node=builder.node("sale2"), all=False)
    assert builder.rows[0] == {
        "price": "$1.50",
        "name": "Green tea",
        "link": f"{url}p/0",
        "2": "sale0",
    }
    assert builder.run()[:4] == builder.rows
    builder.edit("repick", name="2", node=builder.node("$1.50"))
    assert {one["field"] for one in builder.view["findings"]} & {"2", "price"}


def test_skip_is_shown_and_kept(builder, web):
    cards = "<li><b class=badge>Rare</b><b>Urn</b><p><s>$9</s> <i>$5</i><li><b>Mug</b><p>$7"
    web.add("shop.localhost", {"/": html("Shop", f"<ul>{cards}</ul>")})
    fields = {"title": {"css": "b", "skip": "badges"}, "price": {"css": "p", "skip": "old_prices"}}
    plan = {
        "header": {"uri": web.url("shop.localhost")},
        "tracks": [{"css": "li", "fields": fields}],
    }
    shown = builder.show("view", plan=json.dumps(plan), pages=[])["levels"][0]["fields"]
    assert [builder.marked(one["nodes"]) for one in shown] == [["Urn", "Mug"], ["$5", "$7"]]
    builder.edit("rename", name="title", to="name")
    builder.edit("retype", name="price", type="number")
    builder.edit("move", name="price", to=0)
    assert builder.rows == [{"name": "Urn", "price": 5}, {"name": "Mug", "price": 7}]
    assert builder.run() == builder.rows


def test_pagers_and_keywords(builder, web):
    url = add_shop(web)
    builder.show("open", url=url)
    builder.edit("pager", way="none")
    assert [one["kind"] for one in builder.view["findings"]] == ["no_pager"]
    assert builder.refusal("pager", way="link", node=builder.node("Tea shop"))[0] == "not_a_link"
    assert builder.refusal("pager", way="link", node=builder.node("Clay"))[0] == "within_rows"
    pager = builder.edit("pager", way="link", node=builder.node("Next"))["levels"][0]["pager"]
    assert (pager["url"], builder.marked(pager["nodes"])) == (f"{url}2", ["Next"])
    builder.edit("limit", pages=1)
    assert len(builder.run()) == 4

    (_, slot) = builder.edit("address", url=f"{url}find?q=tea")["slots"]
    assert builder.refusal("keywords", name="word", values=["a"]) == ("no_such_slot", "word")
    builder.edit("keywords", name="word", values=["iron", " ", "tea"], slot=slot["slot"])
    assert [(row["word"], row["title"]) for row in builder.rows] == [
        ("iron", "Bamboo whisk"),
        ("iron", "Iron kettle"),
    ]
    assert [row["word"] for row in builder.run()] == ["iron"] * 2 + ["tea"] * 3
    assert builder.edit("drop_keywords", name="word")["url"] == f"{url}find?q=iron"


def test_deeper_levels_have_values_rows_and_pagers_of_their_own(builder, web):
    builder.show("open", url=add_shop(web))
    builder.edit("clear")
    builder.edit("pager", way="none")
    builder.edit("add", node=builder.node("Green tea"))
    builder.edit("follow", node=builder.node("Clay teapot"))
    builder.edit("add", level=1, node=builder.node("Farm 2", 1), name="origin")
    older = builder.node("Older", 1)
    assert builder.refusal("pager", level=1, way="link", node=older)[0] == "needs_rows"
    name = builder.edit("rows", level=1, node=builder.node("Fine", 1))["field"]
    builder.edit("rename", name=name, to="review")
    builder.edit("pager", level=1, way="link", node=older)
    builder.edit("follow", level=1, node=builder.node("bob", 1))
    builder.edit("add", level=2, node=builder.node("Dr bob", 2), name="by")
    everything = [
        {"title": GOODS[n], "origin": f"Farm {n}", "review": f"Fine {n}{who}", "by": f"Dr {who}"}
        for n in range(4)
        for who in ("ann", "bob", "cyd")
    ]
    assert builder.rows[:2] == everything[:2]
    assert builder.run() == everything
    builder.edit("rows", level=1)
    assert [len(builder.view["levels"]), builder.view["levels"][1]["rows"]["count"]] == [2, 2]
    builder.edit("pager", level=1, way="scroll")
    assert builder.plan["tracks"][0]["follow"]["next"] == {"scroll": True}
    builder.edit("unfollow")
    assert builder.rows == [{"title": name} for name in GOODS[:4]]


def test_columns_of_a_table_and_values_of_json_are_edited(builder, project, web):
    posts = [{"id": n, "by": {"name": f"N{n}"}, "file": f"/f/{n}.pdf"} for n in range(3)]
    body = json.dumps({"total": 3, "after": "abc", "items": posts})
    api = Answer(body, headers={"Content-Type": "application/json"})
    web.add("a.localhost", {"/": html("Towns", f"<h1>Census</h1>{TOWNS}"), "/api": api})
    url = web.url("a.localhost")
    plan = {"header": {"uri": url}, "tracks": [{"table": "table"}], "key": "Town"}
    (project.folder / "plans/towns.json").write_text(json.dumps(plan))

    fields = builder.show("open-plan", name="towns")["levels"][0]["fields"]
    assert builder.marked(fields[0]["nodes"]) == ["Kent", "Kent", "Essex"]
    builder.edit("rename", name="Town", to="town")
    builder.edit("retype", name="People", type="number")
    builder.edit("remove", name="County")
    builder.edit("add", node=builder.node("Ash"), take="link", name="link")
    builder.edit("add", node=builder.node("County"))
    assert builder.refusal("add", node=builder.node("Census"), name="x") == ("outside_rows", "x")
    deal = {"town": "Deal", "People": 30917, "link": f"{url}t/deal", "County": "Kent"}
    assert (builder.rows[1], builder.plan["key"]) == (deal, "town")
    assert builder.run() == builder.rows
    builder.edit("clear")
    builder.edit("add", node=builder.node("Town"))
    assert builder.rows == [{"Town": name} for name in ("Ash", "Deal", "Epping")]

    value = builder.value
    assert builder.show("open", url=f"{url}api")["count"] == 3
    builder.edit("clear")
    builder.edit("add", node=value("items", 1, "by", "name"), name="by")
    builder.edit("add", node=value("items", 2, "file"), take="file")
    assert builder.rows[0] == {"by": "N0", "file": f"{url}f/0.pdf"}
    marks = builder.view["levels"][0]["fields"][0]["nodes"]
    assert marks == [value("items", n, "by", "name") for n in range(3)]
    assert builder.refusal("add", node=value("total")) == ("outside_rows", "total")
    assert builder.refusal("pager", way="link", node=value("after"))[0] == "needs_param"
    builder.edit("pager", way="link", node=value("after"), param="from")
    assert builder.plan["header"]["next"] == {"jmespath": "after", "param": "from"}
    assert builder.view["findings"][0]["kind"].startswith("pager_")


def test_any_plan_opens_and_keeps_what_is_not_shown(project, web):
    url = add_shop(web)
    login = {"uri": url, "params": {"password": "${password}"}}
    headers = {
        "needs_secrets": {"uri": f"{url}?token=${{password}}"},
        "needs_login": {"uri": url, "login": login},
        "own_searcher": {"uri": url, "seacher": "mine"},
        "no_keywords": {"uri": url + "{word}", "each": {"word": []}},
        "missing": {"uri": f"{url}gone", "cookies": {"a": "b"}},
    }
    (project.folder / "plans").mkdir()
    project.environment["AGGREGATOR_VAR_PASSWORD"] = "open-sesame"
    with serving(project, "--builder") as address:
        builder = Builder(address)
        for kind, header in headers.items():
            track = {"CSS": "li", "Fields": {"a": "h2"}, "record": "tea"}
            plan = {"Header": header, "tracks": [track], "name": "out"}
            (project.folder / "plans/p.json").write_text(json.dumps(plan))
            view = builder.show("open-plan", name="p")
            assert (view["unshown"]["kind"], view["pages"], view["saved"]) == (kind, [], True)
            assert {"name", "tracks[0].record"} <= set(view["kept"])
            assert "open-sesame" not in json.dumps(view)
            assert builder.refusal("add", node=1)[0] == "no_page"
            builder.edit("rename", name="a", to="b")
            assert builder.plan == plan | {"tracks": [track | {"Fields": {"b": "h2"}}]}
        assert builder.refusal("address", url=web.url("b.localhost"))[0] == "other_server"
        assert [hit.path for hit in web.hits if hit.path != "/robots.txt"] == ["/gone"]

        for_json = {"header": {"uri": url, "next": "links | [0]"}, "tracks": [track]}
        assert builder.show("view", plan=json.dumps(for_json))["count"] == 4

        tracks = "[{'prefix': 'h1', 'recycle': true, 'record': '店'},]"
        text = f"{{'header': {{'uri': '{url}'}}, // of 2017\n 'tracks': {tracks}}}"
        (project.folder / "plans/old.json").write_text(text)
        assert builder.show("open-plan", name="old")["plan"] == text
        assert builder.marked(builder.view["tracks"][0]["nodes"]) == ["Tea shop"]
        view = builder.edit("add", node=builder.node("Green tea"))
        assert view["notice"]["kind"] == "comments_dropped"
        assert builder.rows[3:] == [{"title": GOODS[3]}, {"record": "店", "text": "Tea shop"}]
        builder.edit("remove", name="title")
        assert builder.plan["tracks"] == [{"prefix": "h1", "recycle": True, "record": "店"}]


def test_a_restart_loses_nothing_and_no_click_lands_on_another_page(project, web):
    with serving(project, "--builder") as address:
        builder = Builder(address)
        builder.show("open", url=add_shop(web))
        shown = builder.edit("follow", node=builder.node("Clay teapot"))
        farm = builder.node("Farm 2", 1)
    with serving(project, "--builder") as builder.address:
        assert ask(builder.address, f"/builder/pages/{shown['pages'][0]}").status == 404
        builder.edit("add", level=1, node=farm, name="origin")
        assert (builder.rows[0]["origin"], builder.marked([farm], 1)) == ("Farm 0", ["Farm 2"])

        web.routes["shop.localhost"]["/p/2"] = html("Moved", "<p>Sale!</p>" * 9)
        builder.view = shown
        view = builder.edit("add", level=1, node=farm)
        assert (view["notice"]["kind"], view["plan"]) == ("page_changed", shown["plan"])


@pytest.fixture
def patient(project):
    """So that a fetch which ends was stopped, and has not timed out."""
    project.settings["DOWNLOAD_TIMEOUT"] = 600


def test_opening_stops_when_it_is_cancelled_or_the_browser_leaves(patient, builder, web):
    asked, hung_up = threading.Event(), threading.Event()

    def never(handler):
        asked.set()
        handler.rfile.read(1)
        hung_up.set()

    web.add("slow.localhost", {"/": never})
    url = web.url("slow.localhost")
    with ThreadPoolExecutor() as pool:
        opening = pool.submit(builder.call, "open", url=url, ticket="t")
        assert asked.wait(60)
        builder.call("cancel", ticket="t")
        assert opening.result()[1]["kind"] == "cancelled"
    assert hung_up.wait(30)

    asked.clear(), hung_up.clear()
    connection = HTTPConnection(urlsplit(builder.address).netloc)
    connection.request("POST", "/api/builder/open", json.dumps({"url": url}))
    assert asked.wait(60)
    connection.close()
    assert hung_up.wait(30)
    assert len(web.asked("slow.localhost", "/")) == 2


def test_saving_asks_only_before_replacing_another_plan(builder, project):
    first, second = (json.dumps({"header": {"uri": f"http://{n}.test/"}}) for n in "ab")
    for name in ("../out", "a/b", ".hidden", "con", " "):
        assert builder.call("save", name=name, plan=first)[1]["kind"] == "bad_name"
    assert builder.call("save", name="成员", plan="{}")[1]["kind"] == "bad_plan"
    assert not builder.call("saved", name="成员", plan=first)[1]["saved"]
    assert "成员" in builder.call("save", name="成员", plan=first)[1]["plans"]
    assert builder.call("saved", name="成员", plan=f"{first} // the same")[1]["saved"]
    assert builder.call("save", name="成员", plan=f" {first}")[0] == 200
    assert not builder.call("saved", name="成员", plan=second)[1]["saved"]
    status, problem = builder.call("save", name="成员", plan=second)
    assert (status, problem["kind"], problem["values"]) == (409, "plan_exists", {"name": "成员"})
    assert {p.name: p.read_text() for p in project.folder.rglob("*.json")} == {"成员.json": first}
    builder.call("save", name="成员", plan=second, replace=True)
    assert (project.folder / "plans/成员.json").read_text() == second


def test_details_get_the_cookies_of_the_list_but_no_other_private_server(project, web):
    def member(handler):
        return "<b>Member</b>" if handler.headers["Cookie"] == "sid=1" else Answer(status=403)

    del project.settings["AGGREGATOR_ALLOW_NETWORKS"]
    inside = web.url("inside.test")
    links = f'<ul><li><a href="/u">Ann</a><li><a href="{inside}">Bob</a></ul>'
    listing = html("Club", links, f'<link rel="stylesheet" href="{inside}">')
    start = Answer(listing, headers={"Set-Cookie": "sid=1"})
    web.add("club.test", {"/": start, "/u": member, "/moved": redirect(inside)})
    web.site("inside.test")
    with serving(project, "--builder") as address:
        builder = Builder(address)
        builder.show("open", url=web.url("club.test"))
        builder.edit("clear")
        assert builder.edit("follow", node=builder.node("Bob"))["unshown"]["kind"] == "private"
        builder.edit("follow", node=builder.node("Ann"))
        builder.edit("add", level=1, node=builder.node("Member", 1), name="role")
        assert [row["role"] for row in builder.rows] == ["Member", None]
        assert builder.call("open", url=web.url("club.test", "/moved"))[1]["kind"] == "private"
    assert not web.asked("inside.test")


def test_a_wrong_first_click_is_named_and_can_be_picked_again(builder, web):
    menu = "".join(f"<li><b>{word}</b>" for word in ("Home", "Help", "Terms"))
    cards = "".join(
        f'<div class="card"><h2>{name}</h2><span class="price">${n + 1}.50</span></div>'
        for n, name in enumerate(GOODS[:4])
    )
    body = f"<h1>Tea shop</h1><ul>{menu}</ul><main>{cards}</main>"
    web.add("shop.localhost", {"/": html("Shop", body)})
    builder.show("open", url=web.url("shop.localhost"))
    builder.edit("clear")
    builder.edit("add", node=builder.node("Help"), name="slip")
    click = {"op": "add", "node": builder.node("$3.50"), "name": "price"}
    _, problem = builder.call("edit", **builder._state(), edit=click)
    assert re.search("price: .* slip.* start afresh", problem["error"])
    builder.edit("repick", name="slip", node=builder.node("Black tea"))
    builder.edit("add", node=builder.node("$3.50"))
    assert builder.rows[3] == {"slip": GOODS[3], "price": 4.5}

    builder.edit("clear")
    builder.edit("add", node=builder.node("Tea shop"), name="slip")
    builder.edit("add", node=builder.node("$3.50"), name="price")
    assert builder.edit("remove", name="slip")["count"] == 1
    assert builder.edit("repick", name="price", node=builder.node("$3.50"))["count"] == 4


def test_a_file_with_comments_is_not_replaced_unasked(builder, project):
    plan = '{"header": {"uri": "http://shop.localhost/"}}'
    order = {"name": "shop", "plan": plan.replace("shop", "club"), "earlier": plan}
    (project.folder / "plans/shop.json").write_text(f"// mine\n{plan}")
    assert builder.call("save", **order)[1]["kind"] == "plan_exists"
    (project.folder / "plans/shop.json").write_text(plan)
    assert builder.call("save", **order)[0] == 200


def test_a_proposal_that_is_no_list_is_doubted_until_the_user_chooses(web, builder):
    parts = "".join(f"<div class=part><h3>{one}</h3><p>I like {one}.</div>" for one in GOODS[:3])
    web.add("ann.test", {"/": html("Ann", f"<h2>About me</h2>{parts}")})
    view = builder.show("open", url=web.url("ann.test"))
    assert [finding["kind"] for finding in view["findings"]] == ["no_list"]
    builder.edit("clear")
    assert builder.edit("add", node=builder.node("Green tea"))["findings"] == []

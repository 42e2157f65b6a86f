"""Clicking and scrolling, in a real Chromium."""

import asyncio
import json
from contextlib import aclosing
from functools import partial

import pytest

from aggregator.browser.renderer import Renderer
from aggregator.errors import CrawlError
from aggregator.net.messages import Query
from aggregator.net.network import Network
from aggregator.seeker import Plan, run_plan
from aggregator.seeker.browser_paging import BrowserPager, Browsing
from aggregator.seeker.harvest import harvest_page
from aggregator.seeker.pace import AdaptivePace
from aggregator.seeker.session import Session
from aggregator.seeker.source import Source
from aggregator.seeker.variables import Variables
from aggregator.urls import parse_url
from tests.support.web import Answer, page, raw

pytestmark = pytest.mark.usefixtures("chromium")

HOST = "127.0.0.1"
ITEMS = [{"css": "li", "fields": {"v": {}}}]
CLICK, SCROLL = {"click": "#more"}, {"scroll": True}
# Like many, it counts the page before it has it, and takes a failure for the end.
LOAD = """let n = 1, busy, done;
async function load() {
  if (busy || done) return;
  busy = true;
  const rows = await fetch(`/rows/${++n}`).then(r => r.json()).then(a => a.rows).catch(() => 0);
  for (const row of rows || []) u.insertAdjacentHTML("beforeend", `<li>${row}</li>`);
  if (!rows?.length) { done = true; more.className = "off"; }
  busy = false;
}"""


def site(web, body, script="", **routes):
    head = '<link rel="stylesheet" href="/s.css">'
    styles = ".off {display: none} li {height: 100px} #box {height: 300px; overflow: auto}"
    web.add(HOST, {"/": page("List", f"{body}<script>{script}</script>", head)})
    web.add(HOST, {"/s.css": Answer(styles, headers={"Content-Type": "text/css"})} | routes)


def rows(*values):
    return json.dumps({"code": 1, "rows": values})


def in_turn(*answers):
    waiting = list(answers)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def load_more(web, *batches, extra=""):
    routes = {f"/rows/{n}": batch for n, batch in enumerate([*batches, rows()], 2)}
    site(web, '<ul id=u><li>a</ul><button id=more onclick="load()">More</button>', LOAD + extra, **routes)  # fmt: skip


def read(web, way, position=None, **header):
    plan = Plan(header={"uri": web.url(HOST), "next": way, **header}, tracks=ITEMS)
    url, network = parse_url(web.url(HOST)), Network()

    async def run():
        renderer = Renderer(network, url.has_server_of)
        async with network.fetcher(url.has_server_of) as fetcher:
            browsing = Browsing(
                Session(fetcher, {}, Variables((), {}), [url]), renderer, None, Source
            )
            pager = BrowserPager(
                plan.header,
                Query(url),
                browsing,
                partial(harvest_page, plan),
                position=position,
                pace=AdaptivePace(waits=(0.1, 0.1)),
            )
            try:
                async with aclosing(pager.pages()) as pages:
                    return [h.fields["v"] async for p in pages for h in p.harvest.harvests], pager
            finally:
                await renderer.close()

    return asyncio.run(run())


def test_load_more_outlasts_failures_and_nuisances_and_keeps_equal_rows(web):
    nuisances = """
    document.body.insertAdjacentHTML("beforeend", "<div style='position:fixed;inset:0'></div>");
    more.addEventListener("click", () => { alert("Hi"); open("/ad"); fetch("/count"); });"""
    load_more(
        web,
        in_turn(Answer(status=429), rows("a")),
        in_turn('{"code": 7, "rows": []}', rows("a", "b")),
        Answer(rows("c"), delay=2),
        extra=nuisances,
    )
    web.add(HOST, {"/count": Answer(status=500), "/ad": "<li>ad"})
    values, pager = read(web, CLICK)
    assert (values, pager.ending, pager.notes) == (list("aaabc"), "the button is hidden", [])


@pytest.mark.parametrize(
    ("batches", "message"),
    [
        ([Answer(status=503)], "page 2: .*/rows/2: HTTP 503"),
        ([rows("b"), '{"msg": "too many requests"}'], "page 3: .*an error in JSON"),
        ([rows("b", "c"), rows("b", "c")], "earlier page have come again"),
    ],
)
def test_a_failed_load_is_not_the_end(web, batches, message):
    load_more(web, *batches)
    with pytest.raises(CrawlError, match=message):
        read(web, CLICK)


def test_a_placeholder_row_is_not_taken_for_the_result_of_a_throttled_click(web):
    extra = """more.onclick = async () => {
      const row = u.appendChild(document.createElement("li"));
      row.textContent = "Loading"; await load(); row.remove(); }"""
    load_more(web, in_turn(Answer(status=429), Answer(status=429), rows("b")), extra=extra)
    assert read(web, CLICK)[0] == ["a", "b"]


def test_a_table_that_grows(web):
    add = "t.insertAdjacentHTML('beforeend', '<tr><td>x<td>1'); if (++n > 1) this.disabled = true"
    table = "<table><thead><tr><th>Name<th>Size<tbody id=t><tr><td>x<td>1</table>"
    site(web, f'{table}<button id=more onclick="{add}">More</button>', "n = 0")
    plan = Plan(header={"uri": web.url(HOST), "next": CLICK}, tracks=[{"table": "table"}])
    assert [h.fields for h in run_plan(plan)] == [{"Name": "x", "Size": "1"}] * 3


def test_a_live_button_that_does_nothing_is_not_the_end(web):
    site(web, "<li>a</li><button id=more>More</button>")
    with pytest.raises(CrawlError, match="3 clicks on `#more` brought no new rows"):
        read(web, CLICK)


def test_robots_txt_holds_for_what_a_click_asks(web):
    load_more(web, rows("b"))
    web.add(HOST, {"/robots.txt": "User-agent: *\nDisallow: /rows"})
    with pytest.raises(CrawlError, match=r"robots\.txt"):
        read(web, CLICK)
    assert not web.asked(path="/rows/2")


def test_resuming_gives_no_row_twice_and_limits_apply_to_each_click(web, monkeypatch):
    monkeypatch.setattr("aggregator.limits.RENDER_REQUESTS", 2)
    load_more(web, rows("b", "c"), rows("d"), rows("e"))
    values, pager = read(web, CLICK, maxPages=2)
    assert values == list("abc") and "maxPages (2)" in pager.notes[0]
    values, pager = read(web, CLICK, json.loads(json.dumps(pager.position)))
    assert (values, pager.notes) == (list("de"), [])


def test_postbacks(web):
    def answer(request):
        number = int(request.hit.body.partition(b"=")[2] or 1)
        if number == 3 and len(web.asked(path="/")) == 3:
            return "访问过于频繁"
        link = 'href="javascript:f.submit()"' if number < 3 else 'class="aspNetDisabled"'
        form = f"<form id=f method=post><input type=hidden name=state value={number + 1}></form>"
        return page("List", f"{form}<li>x<li>{number}<li>x</li><a id=more {link}>Next</a>")

    web.add(HOST, {"/": answer})
    values, pager = read(web, CLICK)
    assert (values, pager.ending) == (list("x1xx2xx3x"), "the button is disabled")


def test_scrolling_a_window(web):
    load_more(web, rows(*range(20)), in_turn(Answer(status=429), rows(19, 20)), Answer(status=404),
        extra="onscroll = () => scrollY + innerHeight > document.body.offsetHeight - 50 && load()")  # fmt: skip
    values, pager = read(web, SCROLL)
    assert values == ["a", *map(str, range(20)), "19", "20"]
    assert pager.ending == "scrolling loads nothing more"


def test_scrolling_a_box_that_holds_only_the_rows_in_view(web):
    script = """(box.onscroll = () => {
      const first = Math.floor(box.scrollTop / 100);
      u.style.paddingTop = `${first * 100}px`;
      u.innerHTML = [0, 1, 2, 3].filter(n => first + n < 20).map(n => `<li>${first + n}`).join("");
    })()"""
    site(web, "<div id=box><ul id=u style='margin:0;height:2000px;box-sizing:border-box'></div>", script)  # fmt: skip
    assert read(web, SCROLL)[0] == list(map(str, range(20)))


def test_a_follow_can_click(web):
    load_more(web, rows("b"))
    web.add(HOST, {"/lists": "<p><a href=/>One</a>"})
    follow = {"link": "a", "next": CLICK, "tracks": ITEMS}
    tracks = [{"css": "p", "fields": {"list": {}}, "follow": follow}]
    found = run_plan(Plan(header={"uri": web.url(HOST, "/lists")}, tracks=tracks))
    assert [h.fields for h in found if "v" in h.fields] == [{"list": "One", "v": v} for v in "ab"]


def test_repeated_headers_reach_a_script(web):
    headers = ["Vary: a", "Vary: b", "Set-Cookie: a=1", "Set-Cookie: b=2"]
    script = """fetch("/data").then(async r =>
      u.innerHTML = `<li>${await r.text()}<li>${r.headers.get("vary")}<li>${document.cookie}`)"""
    site(web, "<ul id=u></ul>", script, **{"/data": raw(b"data", *headers)})
    found = run_plan(Plan(header={"uri": web.url(HOST), "waitFor": "li"}, tracks=ITEMS))
    assert [h.fields["v"] for h in found] == ["data", "a, b", "a=1; b=2"]


@pytest.mark.parametrize("says", ['more.innerText = "没有更多了"', 'alert("已经是最后一页")'])
def test_a_button_that_stays_live_and_says_that_there_is_no_more(web, says):
    script = f"""let n = 0;
    more.onclick = () => n++ ? {says} : u.insertAdjacentHTML("beforeend", "<li>b")"""
    site(web, "<ul id=u><li>a</ul><button id=more>More</button>", script)
    found, pager = read(web, CLICK)
    assert found == ["a", "b"]
    assert pager.ending.startswith("the site says “")


@pytest.mark.parametrize("total", ["共2页", "共4条"])
def test_a_postback_that_stays_on_the_last_of_its_counted_pages(web, total):
    form = f"{total}<form method=post action=/last><button id=more>下一页</button></form>"
    site(web, f"<ul><li>a<li>b</ul>{form}", **{"/last": page("List", f"<ul><li>c<li>d</ul>{form}")})
    found, pager = read(web, CLICK)
    assert (found, pager.ending) == (list("abcd"), "the site says that was the last page")


@pytest.mark.parametrize(("charset", "sent"), [("gbk", "%B2%E8"), ("big5", "%AF%F9")])
def test_links_are_clicked_and_read_in_the_encoding_of_the_page(web, charset, sent):
    def listed(more):
        body = f'<ul><li><a href="/item?kw=茶&n={len(more)}">茶</a></ul>{more}'.encode(charset)
        return Answer(body, headers={"Content-Type": f"text/html; charset={charset}"})

    web.add(HOST, {"/": listed('<a id=more href="/last?kw=茶">More</a>'), "/last": listed("")})
    tracks = [{"css": "li a", "fields": {"v": {"type": "url"}, "text": {}}}]
    found = list(run_plan(Plan(header={"uri": web.url(HOST), "next": CLICK}, tracks=tracks)))
    assert [(f"?kw={sent}&" in row.fields["v"], row.fields["text"]) for row in found] == [
        (True, "茶")
    ] * 2
    assert web.hits[-1].path == f"/last?kw={sent}"

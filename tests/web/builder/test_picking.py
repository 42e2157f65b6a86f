"""What a click on the copy of a page picks, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from aggregator.pages.templating import ASSETS
from aggregator.seeker.source import Source
from aggregator.urls import parse_url
from aggregator.web.builder.inert_copy import POLICY, inert_copy, numbered
from aggregator.web.builder.json_tree import json_paths
from tests.support.serving import visiting
from tests.support.web import Answer

HOST_PAGE = """<!doctype html>
<iframe sandbox="allow-same-origin" width="900" height="600" hidden></iframe>
<script type="module">
import { linkOf, makePickable } from "/picking.js";
const frame = document.querySelector("iframe");
window.load = (path) => new Promise((resolve) => {
  frame.hidden = true;
  frame.onload = () => {
    makePickable(frame.contentDocument, (node) => {
      window.picked = { ...node.dataset, link: linkOf(node)?.dataset.n };
    });
    frame.hidden = false;
    requestAnimationFrame(() => requestAnimationFrame(resolve));
  };
  frame.src = path;
});
</script>"""
CARD_STYLE = """
.card { position: relative; float: left; width: 200px; margin: 8px; background: #fff }
img { display: block; width: 200px; height: 120px }
.badge { position: absolute; top: 8px; left: 8px; padding: 12px; background: #000c; color: #fff }
.fill { position: absolute; inset: 0; z-index: 2 }
.screen { position: fixed; inset: 0; z-index: 9; background: #000a }
"""
# The site's styles, what each card also holds, and what follows the list.
OBSTACLES = {
    "stretched link": (
        "a::after { content: ''; position: absolute; inset: 0; z-index: 2 }",
        "",
        "",
    ),
    "empty link": ("", "<a class='fill' href='/p'></a>", ""),
    "link for screen readers": (
        ".sr { position: absolute; width: 1px; height: 1px; overflow: hidden }",
        "<a class='fill' href='/p'><span class='sr'>View</span></a>",
        "",
    ),
    "clear overlay": ("", "<div class='fill'><i style='float: right'>♡</i></div>", ""),
    "faded overlay": (".fill { opacity: 0; background: #000 }", "<p class='fill'>View</p>", ""),
    "no pointer events": (".card * { pointer-events: none !important }", "", ""),
    "cookie banner": (
        "#cookies { position: absolute; top: 0; width: 100%; height: 400px; background: #fff }",
        "",
        f"<div id='cookies'>{'We value your privacy. ' * 20}<button>Accept</button></div>",
    ),
    "nameless modal": (
        "body { overflow: hidden } #list { filter: blur(9px) }"
        ".box { position: fixed; inset: 5% 5% 40%; z-index: 10; background: #fff }",
        "",
        "<div class='screen'></div><div class='box'>Join our newsletter</div>",
    ),
    "loading screen": (
        "#list { display: none } .screen { background: #fff }",
        "",
        "<div class='screen'>Loading</div>",
    ),
    "hidden page": ("html { visibility: hidden } body { display: none !important }", "", ""),
    "fading in": (".card { opacity: 0; transform: scale(0) } .lazy { opacity: 0 }", "", ""),
    "hidden rows": (".card { display: none } .lazy { display: none }", "", ""),
    "fixed frame": ("#list { position: fixed; inset: 0 }", "", "<p style='margin-top: 99em'>End"),
}


@pytest.fixture
def page(web, browser):
    scripts = {
        f"/{name}": Answer(ASSETS[name].read_bytes(), headers={"Content-Type": "text/javascript"})
        for name in ("picking.js", "uncovering.js")
    }
    web.add("127.0.0.1", {"/": HOST_PAGE, **scripts})
    with visiting(browser, web.url("127.0.0.1")) as page:
        page.goto("/")
        yield page


def show(page, web, markup, styles=""):
    source = Source(markup, parse_url("http://shop.test/"))
    copy = Answer(inert_copy(source, styles), headers={"Content-Security-Policy": POLICY})
    path = f"/{len(web.routes['127.0.0.1'])}"
    web.routes["127.0.0.1"][path] = copy
    page.evaluate("path => load(path)", path)
    return source


def click(page, selector, x=6, y=8):
    """As a mouse does, whatever is on top."""
    box = page.frame_locator("iframe").locator(selector).bounding_box()
    if not box:
        return None
    page.evaluate("window.picked = null")
    page.mouse.click(box["x"] + x, box["y"] + y)
    return page.evaluate("picked")


def shop(in_card="", after=""):
    cards = "".join(
        f"""<div class="card" id="card{n}"><img class="lazy" id="image{n}" data-src="/{n}.jpg">
        <noscript><img src="/{n}.jpg"></noscript><h3><a id="name{n}" href="/p/{n}">Tea {n}</a></h3>
        <p><s>$9</s> <b id="price{n}">${n}.50</b></p>{in_card}
        {'<span class="badge" id="badge">Sold out</span>' if n == 1 else ""}</div>"""
        for n in range(3)
    )
    return f"<html><body><div id='list'>{cards}</div>{after}"


def test_a_click_reaches_the_value_that_is_seen(page, web):
    for obstacle, (styles, in_card, after) in OBSTACLES.items():
        nodes = numbered(show(page, web, shop(in_card, after), CARD_STYLE + styles).root.node)
        for name in ("image2", "name0", "badge", "price2"):
            picked = click(page, f"#{name}")
            assert picked, (obstacle, name)
            assert nodes[int(picked["n"])].get("id") == name, obstacle

        assert bool(picked["link"]) == ("link" in obstacle), obstacle
        if picked["link"]:
            assert nodes[int(picked["link"])].xpath("ancestor::*[@id='card2']"), obstacle
        expect(page.frame_locator("iframe").locator("img")).to_have_count(3)


def test_what_a_site_means_to_hide_stays_hidden(page, web):
    styles = (
        ".flag { visibility: hidden } #card1 .flag { visibility: visible } nav ul { opacity: 0 }"
    )
    show(page, web, shop("<em class='flag'>New</em>", "<nav><ul><li>Menu</ul></nav>"), styles)
    copy = page.frame_locator("iframe")
    expect(copy.locator(".flag:visible")).to_have_count(1)
    expect(copy.locator("nav ul")).to_have_css("opacity", "0")


def test_json_is_a_tree_of_values_with_their_paths(page, web):
    hostile = '"><img src=/leak onerror=alert(1)>'
    items = [{"name": "Oolong", "tags": [], "stock": {"left": None}}, {hostile: hostile}]
    source = show(page, web, json.dumps({"data": items, "next": "/2"}))
    paths = json_paths(source.root)
    for shown, path in {
        "text=Oolong": ("data", 0, "name"),
        "text=null": ("data", 0, "stock", "left"),
        "text=tags:": ("data", 0, "tags"),
        "span:has-text('onerror')": ("data", 1, hostile),
        "text=next:": ("next",),
    }.items():
        picked = click(page, shown)
        assert tuple(json.loads(picked["path"])) == paths[int(picked["n"])] == path
    row = page.frame_locator("iframe").locator(f"[data-n='{paths.index(('data', 0))}']")
    expect(row.locator("b")).to_have_text(["0:", "name:", "tags:", "stock:", "left:"])
    assert not web.asked(path="/leak")

"""Using the plan builder as a person does, and sites to use it on."""

import json

from playwright.sync_api import expect

from tests.support.web import Answer, page

PEOPLE = [("青山", "后端"), ("白云", "前端"), ("绿水", "设计"), ("红叶", "测试"), ("黄河", "运维")]
GOODS = [
    "Green teapot",
    "Paper lantern",
    "Bamboo tray",
    "Linen apron",
    "Copper kettle",
    "Oak stool",
]
_SHOP_STYLE = """
body { margin: 0; font: 15px sans-serif } header { padding: 1em; background: #234; color: #fff }
.grid { display: grid; grid-template-columns: repeat(auto-fill, minmax(150px, 1fr)); gap: 1em; padding: 1em }
.product { position: relative; padding: .6em; border: 1px solid #ddd; border-radius: 6px }
.product img { width: 100%; height: 50px } h3 { margin: .3em 0 } del { color: #999 }
.stretched::after { content: ""; position: absolute; inset: 0; z-index: 1 }
.badge { position: absolute; top: 4px; left: 4px; background: #c00; color: #fff }
.cookie-wall { position: fixed; inset: 0; z-index: 99; background: #0008; color: #fff }
"""


def add_club(web):
    """A table over two pages, with a page for each member."""

    def members(numbers, pager):
        rows = "".join(
            f'<tr><td><a class="name" href="/u/{n}">{PEOPLE[n][0]}</a><td>{PEOPLE[n][1]}</tr>'
            for n in numbers
        )
        body = f"<h1>Club</h1><table><tr><th>Name<th>Role</tr>{rows}</table>{pager}"
        return page("Club", body, '<link rel="stylesheet" href="/club.css">')

    pages = {
        "/": members([0, 1, 2], '<a class="step" href="/2">Onward</a>'),
        "/2": members([3, 4], ""),
        "/club.css": Answer(".name { color: rgb(1, 2, 3) }", headers={"Content-Type": "text/css"}),
    }
    for n, (name, _) in enumerate(PEOPLE):
        pages[f"/u/{n}"] = page(name, f'<h1>{name}</h1><p class="bio">Member {n}</p>')
    web.add("club.test", pages)


def add_shop(web):
    """Cards under stretched links and a cookie wall. The second is sold out, the third reduced."""

    def card(n):
        badge = '<span class="badge">Sold out</span>' if n == 1 else ""
        old = "<del>$99.00</del>" if n == 2 else ""
        return f"""<div class="product">{badge}<img src="/wait.gif" data-src="/img/{n}.jpg">
            <h3><a class="stretched" href="/item/{n}">{GOODS[n]}</a></h3>
            <p>{old} <span class="price">${n + 1}0.50</span></p>
            <p class="tags"><i class="tag">home{n}</i> <i class="tag">gift{n}</i></p></div>"""

    def shelf(numbers):
        body = f"""<header><h1>Corner shop</h1></header>
            <div class="grid">{"".join(map(card, numbers))}</div>
            <button class="more">Show me others</button>
            <div class="cookie-wall">We use cookies. <button>Accept</button></div>"""
        return page("Shop", body, f"<style>{_SHOP_STYLE}</style>")

    pages = {"/find?q=tea": shelf(range(4)), "/find?q=wood": shelf([4, 5])}
    for n, name in enumerate(GOODS):
        reviews = "".join(
            f'<li class="review"><b>{who}</b> <q>{who} likes number {n}</q></li>'
            for who in ("Ann", "Bo", "Cy")
        )
        pages[f"/item/{n}"] = page(name, f"<h1>{name}</h1><ul>{reviews}</ul>")
        pages[f"/img/{n}.jpg"] = Answer(b"\xff\xd8\xff" * 9, headers={"Content-Type": "image/jpeg"})
    web.add("shop.test", pages)


def add_api(web):
    people = [{"name": name, "job": {"role": role}} for name, role in PEOPLE]
    body = json.dumps({"ok": True, "data": {"people": people}})
    web.add("api.test", {"/": Answer(body, headers={"Content-Type": "application/json"})})


class Builder:
    def __init__(self, page, address=""):
        self.page = page
        self.shown = page.frame_locator("#page")
        page.goto(f"{address}/builder")

    def settle(self):
        expect(self.page.locator("#workspace")).to_have_attribute("aria-busy", "false")

    def open(self, url):
        self.settle()
        self.page.locator("#open input").fill(url)
        self.page.keyboard.press("Enter")
        self.settle()

    def open_plan(self, name):
        self.page.locator("#open-plan select").select_option(name)
        self.page.locator("#open-plan button").click()
        self.settle()

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()
        self.settle()

    def click(self, target, name=None):
        """With the mouse, on whatever covers the target. `name` renames the new column."""
        expect(self.page.locator("#page")).to_have_js_property("inert", False)
        self.shown.locator(target).first.click(force=True)
        self.settle()
        if name:
            expect(self.page.locator(".field-name:focus")).to_be_visible()
            self.page.keyboard.type(f"{name}\n")
            self.settle()

    def field(self, name):
        return self.page.get_by_role("listitem", name=name, exact=True)

    def expect_columns(self, *names):
        expect(self.page.locator("#preview th")).to_have_text(list(names))

    def rows(self):
        self.settle()
        lines = self.page.locator("#preview tbody tr").all()
        return [line.locator("td").all_inner_texts() for line in lines]

    def plan(self):
        self.settle()
        return json.loads(self.page.locator("#json").text_content())

    def save(self, name):
        self.page.locator("#finish input").fill(name)
        self.page.locator("#save").click()
        self.settle()

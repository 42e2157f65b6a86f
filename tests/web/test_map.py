"""The link map in a real browser, with a mouse and with a finger."""

import random
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from aggregator.store.directory import listings
from aggregator.store.directory.curate import curate
from tests.support.serving import api, ask, fill, serving, visiting

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
NEIGHBOURS = range(2, 11)
TITLES = ["木木", "Lin's Blog", "Notes from a small island", "一个程序员的自我修养与生活随笔"]
# For each dot and each name that shows, where it leads and where clicks along it lead.
TARGETS = """() => [...document.querySelectorAll("#map a:not(.crowded)")].map((link) => {
  const { x, y, width, height } = link.getBoundingClientRect();
  const isName = link.matches(".label");
  const hits = (isName ? [0.1, 0.3, 0.5, 0.7, 0.9] : [0.5]).map((share) =>
    document.elementFromPoint(x + width * share, y + height / 2).closest("a")?.getAttribute("href"));
  return { isName, own: link.getAttribute("href"), hits: [...new Set(hits)] };
})"""


@pytest.fixture
def address(project):
    """The centre has nine neighbours, and sites further out have more links than they do."""
    chance = random.Random(0)
    sites = [
        {
            "domain": f"s{n}.test",
            "title": chance.choice(TITLES),
            "words": [f"t{n % 3}", f"u{n % 5}"],
        }
        for n in range(1, 321)
    ]
    links = {(1, n) for n in NEIGHBOURS} | {(2 + n % 9, n) for n in range(11, 38)}
    links |= {(chance.randrange(11, 38), n) for n in range(38, 321) for _ in range(2)}
    fill(project, *sites, links=links)
    with serving(project) as address:
        yield address


def show(page, path, count):
    page.goto(path)
    expect(page.locator("#map.ready .node")).to_have_count(count)


def test_the_nearest_are_named_and_nothing_is_covered(address, browser):
    nearest = {"/site/s1.test", *(f"/map/s{n}.test" for n in NEIGHBOURS)}
    for device, first in [(DESKTOP, 80), (PHONE, 25)]:
        with visiting(browser, address, **device) as page:
            for path, count in [("/map", first), ("/map?nodes=80", 80), ("/map?nodes=300", 300)]:
                show(page, path, count)
                targets = page.evaluate(TARGETS)
                assert nearest <= {target["own"] for target in targets if target["isName"]}
                assert [target for target in targets if target["hits"] != [target["own"]]] == []
            frame, buttons = (page.locator(part).bounding_box() for part in ("#map", ".zoom"))
            assert buttons["y"] + buttons["height"] <= frame["y"]

            for _ in range(3):  # until other dots are under the centre's name
                page.get_by_role("button", name="Zoom out").click()
            page.locator(".label.centre").click()
            page.wait_for_url("**/site/s1.test")


def test_a_tap_selects_and_a_second_one_goes(address, browser):
    with visiting(browser, address, **PHONE) as page:
        show(page, "/map", 25)
        expect(page.locator(".kicker")).to_contain_text("The nearest 25 sites")
        page.get_by_role("link", name="Show more").tap()
        expect(page.locator("#map.ready .node")).to_have_count(80)
        details, button = page.locator("#details"), page.locator("#details a")

        for domain in ("s2.test", "s3.test"):
            page.locator(f"[data-domain='{domain}']").tap()
            expect(details).to_contain_text(domain)
            expect(button).to_have_text("Move here", use_inner_text=True)
        page.locator("#map").tap(position={"x": 12, "y": 12})
        expect(button).to_be_hidden()
        assert page.url == f"{address}/map?nodes=80"

        for _ in range(2):
            page.locator("[data-domain='s3.test']").tap()
        page.wait_for_url("**/map/s3.test?nodes=25")
        page.locator(".ready .label.centre").tap()
        expect(details).to_contain_text("s3.test")
        expect(button).to_have_text("Open its page", use_inner_text=True)
        button.tap()
        page.wait_for_url("**/site/s3.test")


def test_the_legend_counts_the_dots_and_the_topics_page(project, browser):
    sites = [{"domain": f"s{n}.test", "words": [f"t{n % 2}", f"t{n % 3}"]} for n in range(12)]
    fill(project, *sites, links=[(1, n) for n in range(2, 13)])
    with serving(project) as address, visiting(browser, address) as page:
        show(page, "/map?nodes=6", 6)
        words = [topic["word"] for topic in api(address, "/map?nodes=6")["legend"]]
        assert len(words) > 1
        for n, word in enumerate(words):
            dots = page.locator(f".node.c{n}").count()
            total = api(address, f"/topic/{quote(word)}")["total"]
            assert dots < total
            expect(page.locator(f".legend .c{n}")).to_have_text(f"{word} {dots} / {total}")


def test_only_shown_sites_are_on_the_map(project):
    names = ["a.test", "hidden.test", "held.test", "b.test"]
    fill(project, *({"domain": name} for name in names), links=[(1, 2), (3, 1), (1, 4)])
    with project.database() as db:
        curate(db, "hidden.test", "hide", "")
        with db.transaction():
            db.run("UPDATE sites SET held = 1 WHERE id = 3")
            listings.refile(db, 3)
    with serving(project) as address:
        assert [node["domain"] for node in api(address, "/map")["nodes"]] == ["a.test", "b.test"]
        for name, is_offered in [("a.test", True), ("held.test", False)]:
            assert (f"/map/{name}" in ask(address, f"/site/{name}").text) == is_offered
        answers = {name: ask(address, f"/api/map/{name}") for name in [*names[1:3], "unknown.test"]}
    assert {answer.status for answer in answers.values()} == {404}
    assert len({answer.text.replace(name, "") for name, answer in answers.items()}) == 1

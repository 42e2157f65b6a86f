"""The keeper's pages, in a real browser."""

import pytest
from playwright.sync_api import expect

from aggregator import limits
from aggregator.store.directory import listings
from aggregator.store.directory.curate import curate
from tests.support.keeping import make_member, press
from tests.support.serving import api, fill, serving, visiting


@pytest.mark.parametrize("has_scripts", [True, False])
def test_typed_text_survives_every_button(project, browser, has_scripts):
    long_topic = "x" * (limits.WORD_CHARS + 1)
    fill(project, {"domain": "a.test", "title_words": ["胶片", long_topic]})
    with (
        serving(project) as address,
        visiting(browser, address, java_script_enabled=has_scripts) as page,
    ):
        page.goto("/site/a.test")
        note, saved = page.locator("#note"), page.locator("[data-fields=note] .saved")
        expect(page.locator("#topics li a")).to_have_text(["摄影", "胶片", long_topic])
        page.get_by_label("New topic").fill("旅行")
        for name in ("Star", "Remove 胶片", f"Remove {long_topic}", "Add", "Hide", "Save note"):
            note.fill(f"before\n\n{name}")
            note.blur()
            expect(saved).to_be_hidden()
            press(page, name)
            expect(note).to_have_value(f"before\n\n{name}")
            expect(saved).to_be_visible()
        expect(page.locator("#topics li a")).to_have_text(["旅行", "摄影"])

        page.get_by_label("Description").fill("Film, mostly")
        page.get_by_label("Name").fill("Alpha")
        page.get_by_label("Name").press("Enter")
        expect(page.locator("h1")).to_have_text("Alpha ★")
        expect(page.locator(".lead")).to_have_text("Film, mostly")
        assert api(address, "/site/a.test")["site"]["note"] == "before\n\nSave note"


def test_an_older_tab_overwrites_nothing(project, browser):
    fill(project, {"domain": "a.test"})
    with serving(project) as address, visiting(browser, address) as page:

        def change_elsewhere(text):
            with project.database() as db:
                curate(db, "a.test", "note", text)

        def stored():
            return api(address, "/site/a.test")["site"]["note"]

        page.goto("/site/a.test")
        change_elsewhere("newer")
        press(page, "Star")
        assert stored() == "newer"

        change_elsewhere("newest")
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(page.locator("[data-fields=note] :visible")).to_have_text("Changed elsewhere")
        page.locator("#note").fill("mine")
        press(page, "Save note")
        expect(page.get_by_role("alert")).to_contain_text("changed elsewhere")
        expect(page.locator("[data-fields=note] :visible")).to_have_text("Not saved yet")
        assert stored() == "newest"
        press(page, "Save note")
        assert stored() == "newest\n\nmine"


def test_bad_input_is_told_beside_its_field_in_chinese(project, browser):
    fill(project, {"domain": "a.test"})
    topic, note = "长" * (limits.WORD_CHARS + 1), "长" * (limits.NOTE_CHARS + 1)
    with serving(project) as address, visiting(browser, address, locale="zh-CN") as page:
        page.goto("/site/a.test")
        page.locator("#add-topic").fill(topic)
        page.locator("#note").fill(note)
        page.locator("#rename").fill("甲站")
        press(page, "添加")
        expect(page.locator("h1")).to_have_text("甲站")
        for field, text, error in [
            ("#add-topic", topic, "话题须为 1 到 40 个字符"),
            ("#note", note, "最多只能写 2,000 个字符"),
        ]:
            expect(page.locator(field)).to_have_value(text)
            expect(page.locator(field)).to_have_accessible_description(error)

        with project.database() as db:
            listings.unlist(db, 1)
        press(page, "保存备注")
        expect(page.locator("main")).to_contain_text("a.test 未被收录")
        expect(page.locator("#note")).to_have_value(note)

        assert page.goto("/search?q=film&subject=travle").status == 400
        expect(page.get_by_role("alert")).to_have_text("没有“travle”这个分类；是指“travel”吗？")
        expect(page.get_by_role("searchbox")).to_have_value("film")


@pytest.mark.both_databases
def test_candidates_are_decided_by_key_and_trouble_is_listed(project, browser):
    names = ["member", "one", "two", "three", "down", "taken"]
    fill(project, *({"domain": f"{name}.test", "kind": "blog"} for name in names))
    with project.database() as db:
        for site in (1, 5, 6):
            make_member(db, site)
        for source, target in [(1, 2), (5, 2), (1, 3), (1, 4)]:
            db.insert("links", source=source, target=target, role="friend")
        db.run(
            "UPDATE sites SET status = 'failing', status_since = '2025-03-04T00:00:00Z',"
            " status_detail = 'HTTP 502' WHERE id = 5"
        )
        db.run("UPDATE sites SET status = 'replaced', held = 1 WHERE id = 6")
        listings.refile(db, *range(1, 7))
    with serving(project) as address, visiting(browser, address) as page:

        def key(name):
            with page.expect_navigation():
                page.keyboard.press(name)

        page.goto("/candidates")
        waiting = page.locator(".candidate h3")
        expect(page.locator(".current")).to_contain_text("A friend of 2 members")
        first, second, third = waiting.all_inner_texts()
        key("a")
        expect(waiting).to_have_text([second, third])
        key("u")
        expect(waiting).to_have_text([first, second, third])
        page.keyboard.press("j")
        key("h")
        expect(page.locator(".current h3")).to_have_text(third)
        key("u")
        expect(page.locator(".current h3")).to_have_text(second)
        press(page, "Approve")
        expect(page.get_by_role("status")).to_have_text(f"Approved: {first}")

        page.goto("/sites")
        expect(page.locator("article .name .domain")).to_have_text(
            ["member.test Member", first, "down.test Member Failing"]
        )
        page.goto("/trouble")
        expect(page.locator("article h3")).to_have_text(["taken.test", "down.test"])
        expect(page.locator("article").last).to_contain_text("Since 2025-03-04 · HTTP 502")
        visit = page.get_by_role("link", name="Visit").first
        expect(visit).to_have_attribute("href", "https://taken.test/")
        page.get_by_role("link", name="taken.test").click()
        expect(page.locator(".problem")).to_contain_text("This site is held")
        page.go_back()
        press(page, "Approve")
        expect(page.locator("article").first).to_contain_text("as the next crawl finds it")

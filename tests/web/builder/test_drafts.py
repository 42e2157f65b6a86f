"""The builder keeps what was done in it, and says truly whether that is saved."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support.building import Builder, add_api, add_club, add_shop
from tests.support.serving import serving, visiting


def begin(builder, web):
    builder.open(web.url("club.test"))
    builder.press("Start afresh")
    builder.click("text=青山", "who")


def test_nothing_wipes_the_work(project, web, browser):
    add_club(web)
    add_api(web)
    web.add("slow.test", {"/": web.stall})
    (project.folder / "plans").mkdir()
    (project.folder / "plans/other.json").write_text(
        f'{{"header": {{"uri": "{web.url("club.test")}"}},'
        ' "tracks": [{"css": "h1", "fields": {"heading": {}}}]}'
    )
    page = browser.new_context(locale="en-GB").new_page()
    with serving(project, "--builder") as address:
        builder = Builder(page, address)
        begin(builder, web)
        page.get_by_label("Name of the plan").fill("mine")
        page.reload()
        builder.expect_columns("who")
        page.get_by_label("Address", exact=True).press("Enter")
        builder.settle()
        builder.expect_columns("who")
        page.get_by_role("link", name="中文").click()
        expect(page.get_by_label("方案名称")).to_have_value("mine")
        page.get_by_role("link", name="English").click()
        builder.expect_columns("who")
        page.goto("about:blank")
        page.go_back()
        builder.expect_columns("who")

        builder.open_plan("other")
        builder.expect_columns("heading")
        page.go_back()
        builder.expect_columns("who")
        builder.open(web.url("api.test"))
        assert len(builder.rows()) == 5
        page.locator("#drafts summary").click()
        mine = page.locator("#drafts li", has_text="mine")
        builder.press("Discard", mine)
        builder.press("Restore", mine)
        mine.get_by_text("mine").click()
        builder.expect_columns("who")

        page.get_by_label("Address", exact=True).fill(web.url("slow.test"))
        page.keyboard.press("Enter")
        builder.press("Cancel")
        expect(page.locator("[data-problems=opening]")).to_contain_text("Cancelled")
        builder.expect_columns("who")

        second = Builder(page.context.new_page(), address)
        second.expect_columns("who")
        second.click("text=后端", "job")
        builder.expect_columns("who", "job")
        second.open_plan("other")
        second.page.close()
        page.route("**/builder/pages/*", lambda route: route.abort(), times=1)
        page.reload()
        builder.press("Try again")
        builder.expect_columns("who", "job")
        expect(page.locator("#page")).to_have_js_property("inert", False)

    builder.press("Remove the column", builder.field("job"))
    expect(builder.field("job")).to_contain_text("Your work is kept")
    with serving(project, "--builder", "--port", urlsplit(address).port):
        builder.click("text=青山", "link")
        builder.expect_columns("who", "job", "link")
        page.reload()
        builder.expect_columns("who", "job", "link")
        builder.press("Undo")
        builder.press("Undo")
        builder.expect_columns("who", "job")
        builder.press("Redo")
        assert builder.rows()[0] == ["青山", "后端", web.url("club.test", "/u/0")]


def test_saved_shows_only_while_it_is_true(project, web, browser):
    add_club(web)
    with serving(project, "--builder") as address, visiting(browser, address) as page:
        builder, status = Builder(page), page.locator("#saved")
        begin(builder, web)
        builder.save("club")
        expect(status).to_have_text("Saved as plans/club.json")
        expect(page.locator("#open-plan option", has_text="club")).to_have_count(1)
        builder.click("text=后端")
        expect(status).to_have_text("Not saved yet")
        builder.press("Undo")
        expect(status).to_have_text("Saved as plans/club.json")
        builder.save("../club")
        expect(page.locator("[data-problems=saving]")).to_contain_text("Name the plan")
        expect(status).to_have_text("Not saved yet")

        builder.press("Redo")
        builder.save("club")  # over its own earlier version
        expect(status).to_have_text("Saved as plans/club.json")
        builder.press("Undo")
        file = project.folder / "plans/club.json"
        file.write_text(file.read_text().replace('"who"', '"by hand"'))
        builder.save("club")
        expect(status).to_have_text("Not saved yet")
        builder.press("Replace it")
        expect(status).to_have_text("Saved as plans/club.json")
        file.unlink()
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(status).to_have_text("Not saved yet")

        page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
        builder.press("Remove the column", builder.field("who"))
        expect(page.locator("#unstored")).to_be_visible()


def test_what_is_being_typed_is_kept_and_a_moved_plan_is_another(project, web, browser):
    add_shop(web)
    with serving(project, "--builder") as address, visiting(browser, address) as page:
        builder = Builder(page)
        builder.open(web.url("shop.test", "/find?q=tea"))
        page.locator("#keywords summary").click()
        page.get_by_label("Words to put there").fill("tea\nwood")
        held = []
        page.route("**/api/builder/edit", lambda route: held.append(route), times=1)
        page.get_by_label("Column name").first.fill("mine")
        with page.expect_request("**/api/builder/edit"):
            page.get_by_role("link", name="中文").click()
        expect(page.locator("#workspace")).to_have_attribute("aria-busy", "true")
        while not held:
            page.title()  # lets Playwright call the handler
        held[0].continue_()
        expect(page.get_by_label("方案名称")).to_be_visible()
        page.get_by_role("link", name="English").click()
        expect(builder.field("mine")).to_be_visible()
        expect(page.get_by_label("Words to put there")).to_have_value("tea\nwood")

        builder.save("shop")
        page.get_by_label("Address", exact=True).fill(web.url("shop.test", "/find?q=wood"))
        builder.press("Use this plan there")
        assert len(builder.rows()) == 2
        expect(builder.field("mine")).to_be_visible()
        expect(page.locator("#proposals")).to_be_hidden()  # they lead to the old address
        builder.press("Save")
        builder.press("Choose another name")
        page.go_back()
        expect(page.locator("#saved")).to_have_text("Saved as plans/shop.json")

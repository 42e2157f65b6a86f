"""Building plans in a real browser, served by the real command."""

import json

from playwright.sync_api import expect

from tests.support.building import GOODS, PEOPLE, Builder, add_api, add_club, add_shop
from tests.support.serving import ask, fill, serving, visiting
from tests.support.web import page as html


def test_a_proposed_table_is_changed_by_clicks_and_runs_as_previewed(project, web, browser):
    add_club(web)
    with serving(project, "--builder") as address, visiting(browser, address) as page:
        builder = Builder(page)
        builder.open(web.url("club.test"))
        assert [row[0] for row in builder.rows()] == ["青山", "白云", "绿水"]
        proposal = page.locator("#proposals button").first
        expect(proposal).to_have_attribute("aria-pressed", "true")
        expect(builder.shown.get_by_text("青山")).to_have_css("color", "rgb(1, 2, 3)")
        page.get_by_label("Use the site's styles").uncheck()
        expect(builder.shown.get_by_text("青山")).not_to_have_css("color", "rgb(1, 2, 3)")

        builder.press("Start afresh")
        expect(proposal).to_have_attribute("aria-pressed", "false")
        builder.click("text=青山", "name")
        expect(builder.shown.locator("td[data-mark], td [data-mark]")).to_have_count(3)
        builder.click("text=前端", "role")
        builder.press("Next link")
        builder.click("text=Onward")
        expect(page.locator("#pager")).to_have_text(web.url("club.test", "/2"))
        builder.press("Follow a link")
        builder.click("text=绿水")
        builder.click("text=Member 2", "bio")
        builder.expect_columns("name", "role", "bio")
        previewed = builder.rows()
        builder.save("club")
        page.locator("#run").click()
        expect(page.locator("#run-status")).to_contain_text("Finished: 5 rows")

    everyone = [[*person, f"Member {n}"] for n, person in enumerate(PEOPLE)]
    assert previewed == everyone[:3]
    assert [list(line["fields"].values()) for line in project.lines("plans/club.jsonl")] == everyone


def test_a_shop_under_overlays_with_keywords_downloads_and_levels(project, web, browser):
    add_shop(web)
    with serving(project, "--builder") as address, visiting(browser, address) as page:
        builder = Builder(page)
        builder.open(web.url("shop.test", "/find?q=tea"))
        assert [set(row) & set(GOODS) for row in builder.rows()] == [{one} for one in GOODS[:4]]
        builder.press("Start afresh")
        builder.click("text=Green teapot", "title")
        builder.click(".price", "price")
        builder.field("price").get_by_label("What to take").select_option("number")
        builder.click(".badge", "stock")
        builder.click(".tag", "tags")
        builder.press("More choices", builder.field("tags"))
        builder.field("tags").get_by_label("All of them").check()
        assert builder.rows()[1:3] == [
            [GOODS[1], "20.5", "Sold out", "home1, gift1"],
            [GOODS[2], "30.5", "", "home2, gift2"],
        ]

        builder.press("Pick again", builder.field("tags"))
        builder.click("h1")
        expect(builder.field("tags").locator(".problem")).to_contain_text("tags")
        builder.press("Never mind")
        builder.press("Move up", builder.field("tags"))
        builder.field("stock").get_by_label("Column name").fill("price")
        page.keyboard.press("Enter")
        expect(builder.field("stock").locator(".problem")).to_contain_text("price")
        builder.expect_columns("title", "price", "tags", "stock")
        builder.press("Move down", builder.field("tags"))
        expect(builder.field("stock").get_by_label("Column name")).to_have_value("stock")
        builder.press("Remove the column", builder.field("stock"))
        page.get_by_role("radio", name="Download").check()
        builder.click("img", "photo")
        page.get_by_role("radio", name="Value").check()

        page.locator("#keywords summary").click()
        page.get_by_label("Words to put there").fill("tea\nwood")
        builder.press("Add keywords")
        builder.press("Follow a link")
        builder.click(".price")  # the card's stretched link covers it
        builder.press("Point to a row")
        builder.click("text=Bo likes")
        assert len(builder.rows()) == 12
        builder.save("shop")
        page.locator("#run").click()
        expect(page.locator("#run-status")).to_contain_text("Finished: 18 rows")

        builder.press("The list")
        builder.press("Load more")
        builder.click(".more")
        assert "click" in builder.plan()["header"]["next"]

    last = project.lines("plans/shop.jsonl")[-1]["fields"]
    assert (last["keyword"], last["title"], last["price"]) == ("wood", GOODS[5], 60.5)
    assert "Cy likes number 5" in last.values()
    assert (project.output / "plans" / last["photo"]).is_file()


def test_json_by_keyboard_and_a_shop_on_a_chinese_phone(project, web, browser):
    add_api(web)
    add_shop(web)
    phone = {"viewport": {"width": 360, "height": 740}, "locale": "zh-CN"}
    with serving(project, "--builder") as address, visiting(browser, address, **phone) as page:
        builder = Builder(page)
        builder.open(web.url("api.test"))
        assert builder.rows() == [list(person) for person in PEOPLE]
        builder.press("清空重选")
        expect(page.locator("#page")).to_have_js_property("inert", False)
        page.locator("#page").focus()
        focused = builder.shown.locator(":focus")
        for _ in range(20):
            page.keyboard.press("ArrowDown")
            if "后端" in focused.inner_text():
                break
        page.keyboard.press("Enter")
        assert builder.rows() == [[role] for _, role in PEOPLE]
        page.keyboard.press("Control+z")
        assert builder.rows() == []
        page.locator("#proposals button").first.press("Enter")
        assert builder.rows() == [list(person) for person in PEOPLE]

        builder.open(web.url("shop.test", "/gone"))
        expect(page.locator("[data-problems=opening]")).to_contain_text("没有这个页面")
        builder.open(web.url("shop.test", "/find?q=tea"))
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_any_saved_plan_opens_and_keeps_what_is_not_shown(project, web, browser):
    add_club(web)
    fill(project, {"domain": "a.test"})
    plans = project.folder / "plans"
    plans.mkdir()
    (plans / "old.json").write_text(
        f"{{'header': {{'uri': '{web.url('club.test')}'}}, 'tracks': ["
        "{'prefix': 'td'}, {'prefix': 'a', 'recycle': true, 'record': '成员'}]}"
    )
    header = {"uri": web.url("club.test"), "headers": {"X-Key": "${CLUB_KEY}"}}
    secret = {"header": header, "tracks": [{"css": "tr", "fields": {"name": "a"}}]}
    (plans / "secret.json").write_text(json.dumps(secret))
    with serving(project) as address, visiting(browser, address) as page:
        builder = Builder(page)
        builder.open_plan("old")
        marked = builder.shown.locator("[data-mark]")
        expect(marked).to_have_text(["青山", "白云", "绿水"])
        assert builder.rows() == [["成员", name] for name, _ in PEOPLE[:3]]
        page.locator("#source summary").click()
        page.locator("#tracks button").first.click()
        expect(marked).to_have_text([value for person in PEOPLE[:3] for value in person])

        builder.open_plan("secret")
        expect(page.locator("#unshown")).to_contain_text("needs club_key")
        page.get_by_label("Column name").fill("who")
        builder.press("Save")
        expect(page.locator("#saved")).to_have_text("Saved as plans/secret.json")
    secret["tracks"][0]["fields"] = {"who": "a"}
    assert json.loads((plans / "secret.json").read_text()) == secret


def test_the_shown_page_runs_nothing_and_loads_nothing(project, web, browser):
    other = f"http://127.0.0.1:{web.port}/leak"
    head = f"""<meta http-equiv="refresh" content="0;{other}"><link rel="prefetch" href="{other}">
        <link rel="stylesheet" href="/evil.css"><script src="{other}"></script>"""
    body = f"""<script>alert(1)</script><img src="{other}" srcset="{other}" onerror="alert(1)">
        <iframe src="{other}"></iframe><svg onload="alert(1)"><image href="{other}"/></svg>
        <video poster="{other}"></video><noscript><p title="</noscript><img src={other}>"></noscript>
        <p><a href="javascript:alert(1)" ping="{other}" style="background: url({other})">&lt;img src={other}&gt;One</a>"""
    css = f"@import '{other}'; p {{ background: url({other}) }} </style><img src={other}>"
    web.add("evil.test", {"/": html("Evil", body, head), "/evil.css": css})
    # From a plan, since the server would render an address with no list to look for one.
    plan = {"header": {"uri": web.url("evil.test")}, "tracks": []}
    (project.folder / "plans").mkdir()
    (project.folder / "plans/evil.json").write_text(json.dumps(plan))
    with serving(project, "--builder") as address, visiting(browser, address) as page:
        builder = Builder(page)
        builder.open_plan("evil")
        builder.click("text=One", "<img src=x>")
        assert f"<img src={other}>One" in builder.rows()[0]
        expect(page.locator("th").last).to_have_text("<img src=x>")
        expect(page.locator("main img")).to_have_count(0)
        direct = ask(address, page.frames[1].url.removeprefix(address))
        assert direct.headers["Content-Security-Policy"].startswith("sandbox allow-same-origin;")
    assert not web.asked(path="/leak")


def test_taking_out_addresses_leaves_the_other_styles(project, web, browser):
    css = """@import url("/fonts?family=A:wght@400;700");@import '/b;c.css' screen;"""
    css += 'p{background:url("/a (1).png")}b{color:rgb(1, 2, 3)}'
    web.add("club.test", {"/": html("Club", "<p><b>青山</b></p>", f"<style>{css}</style>")})
    with serving(project, "--builder") as address, visiting(browser, address) as page:
        builder = Builder(page)
        builder.open(web.url("club.test"))
        expect(builder.shown.get_by_text("青山")).to_have_css("color", "rgb(1, 2, 3)")

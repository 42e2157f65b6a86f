"""The plan builder, served by the real command and driven by a real browser."""

import json

from playwright.sync_api import expect

from aggregator.seeker import Plan, run_plan
from tests.support.serving import ask, fill, serving, visiting
from tests.support.web import Answer, redirect
from tests.support.web import page as html

PEOPLE = [("青山", "后端"), ("白云", "前端"), ("绿水", "设计"), ("红叶", "测试"), ("黄河", "运维")]
STYLE = Answer(".name { color: rgb(1, 2, 3) }", headers={"Content-Type": "text/css"})


def add_club(web):
    def members(numbers, pager):
        rows = "".join(
            f'<tr class="member"><td><a class="name" href="/u/{n}">{PEOPLE[n][0]}</a><td>{PEOPLE[n][1]}</tr>'
            for n in numbers
        )
        body = f"<h1>Club</h1><table><tr><th>Name<th>Role</tr>{rows}</table>{pager}"
        return html("Club", body, '<link rel="stylesheet" href="/club.css">')

    pages = {
        "/": members([0, 1, 2], '<a class="step" href="/2">More</a>'),
        "/2": members([3, 4], '<a class="step" href="/">Back</a>'),
        "/club.css": STYLE,
    }
    for n, (name, _) in enumerate(PEOPLE):
        pages[f"/u/{n}"] = html(name, f'<h1>{name}</h1><p class="bio">Member {n}</p>')
    web.add("club.test", pages)


def open_in_builder(page, url):
    page.goto("/builder")
    page.get_by_label("Address").fill(url)
    page.get_by_role("button", name="Open").click()
    expect(page.locator("#bench")).to_be_visible()
    return page.frame_locator("#list")


def table(page):
    return [row.locator("td").all_inner_texts() for row in page.locator("tbody tr").all()]


def call(address, action, **body):
    response = ask(address, f"/api/builder/{action}", body)
    return response.status, json.loads(response.text)


def test_a_plan_built_by_clicking_harvests_what_the_preview_showed(project, web, browser):
    add_club(web)
    with serving(project, "--builder") as address, visiting(browser, address) as page:
        shown = open_in_builder(page, web.url("club.test"))
        expect(shown.get_by_text("青山")).to_have_css("color", "rgb(1, 2, 3)")
        page.get_by_label("Use the site's styles").uncheck()
        expect(shown.get_by_text("青山")).not_to_have_css("color", "rgb(1, 2, 3)")
        shown.get_by_text("青山").click()
        expect(shown.locator("[data-mark]")).to_have_text(["青山", "白云", "绿水"])
        page.keyboard.type("name")
        shown.get_by_text("前端").click()  # in another row
        page.keyboard.type("role")
        shown.get_by_text("青山").click()
        page.get_by_role("button", name="Next link", exact=True).click()
        shown.get_by_text("More").click()
        expect(page.locator("#next")).to_contain_text(web.url("club.test", "/2"))
        page.get_by_role("button", name="Detail page", exact=True).click()
        shown.get_by_text("绿水").click()
        page.frame_locator("#detail").get_by_text("Member 2").click()
        page.keyboard.type("bio")
        expect(page.locator("th")).to_have_text(["name", "role", "link", "bio"])
        previewed = table(page)

        page.get_by_label("Name of the plan").fill("club")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("status")).to_have_text("Saved as plans/club.json")
        page.get_by_role("button", name="Save").click()
        page.get_by_role("button", name="Replace it").click()
        expect(page.get_by_role("status")).to_have_text("Saved as plans/club.json")
        page.get_by_label("Name of the plan").fill("tried")
        page.get_by_role("button", name="Run").click()
        expect(page.get_by_role("status")).to_contain_text("5 harvests from 2 pages")

    project.run("crawl", "plan", "-a", "plan=club")
    everyone = [
        [*person, web.url("club.test", f"/u/{n}"), f"Member {n}"] for n, person in enumerate(PEOPLE)
    ]
    assert previewed == everyone[:3]
    for name in ("club", "tried"):
        lines = project.lines(f"plans/{name}.jsonl")
        assert [list(line["fields"].values()) for line in lines] == everyone


def test_a_plan_of_seeker_shows_what_each_track_matches(project, web, browser):
    add_club(web)
    fill(project, {"domain": "a.test"})
    (project.folder / "plans").mkdir()
    (project.folder / "plans/old.json").write_text(
        f"{{'header': {{'uri': '{web.url('club.test')}'}}, 'tracks': ["
        "{'prefix': 'tr', 'paramName': 'class', 'paramValue': 'member'},"
        "{'prefix': 'a', 'recycle': true, 'record': '成员'}]}"
    )
    with serving(project) as address, visiting(browser, address, locale="zh-CN") as page:
        page.goto("/")
        page.get_by_role("link", name="方案").click()
        page.get_by_label("已有方案").select_option("old")
        page.get_by_role("button", name="查看匹配").click()
        marked = page.frame_locator("#list").locator("[data-mark]")
        expect(marked).to_have_text(["青山", "白云", "绿水"])
        assert table(page) == [["成员", name] for name, _ in PEOPLE[:3]]
        page.get_by_role("button", name='tr[class="member"]').click()
        expect(marked).to_have_text(["青山后端", "白云前端", "绿水设计"])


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
    with serving(project, "--builder") as address, visiting(browser, address) as page:
        open_in_builder(page, web.url("evil.test")).get_by_text("One").click()
        expect(page.locator("td")).to_have_text([f"<img src={other}>One"])
        direct = ask(address, page.frames[1].url.removeprefix(address))
        assert direct.headers["Content-Security-Policy"].startswith("sandbox allow-same-origin;")
    assert not web.asked(path="/leak")


def test_only_the_typed_server_may_be_private(project, web):
    del project.settings["AGGREGATOR_ALLOW_NETWORKS"]
    inside = web.url("inside.test")
    start = html("Club", f'<a href="{inside}">In</a>', f'<link rel="stylesheet" href="{inside}">')
    web.add("club.test", {"/": start, "/moved": redirect(inside)})
    web.site("inside.test")
    with serving(project, "--builder") as address:
        status, opened = call(address, "open", url=web.url("club.test"))
        assert status == 200
        assert "inside.test" in call(address, "follow", page=opened["page"], node=0)[1]["error"]
        assert call(address, "open", url=web.url("club.test", "/moved"))[0] == 503
    assert not web.asked("inside.test")


def test_saving_keeps_to_the_plans_folder_and_replaces_only_when_asked(project):
    first, second = (json.dumps({"header": {"uri": f"http://{n}.test/"}}) for n in "ab")
    with serving(project, "--builder") as address:
        for name in ("../out", "a/b", ".hidden", "con", " "):
            assert call(address, "save", name=name, plan=first)[0] == 400
        assert call(address, "save", name="成员", plan="{}")[0] == 400
        assert call(address, "preview", page="gone", fields=[])[0] == 400
        assert call(address, "save", name="成员", plan=first)[0] == 200
        assert call(address, "save", name="成员", plan=second)[0] == 409
    assert {p.name: p.read_text() for p in project.folder.rglob("*.json")} == {"成员.json": first}


def test_the_builder_is_off_without_the_right_to_write(project):
    def statuses(address):
        actions = ["open", "follow", "open-plan", "preview", "save", "run", "stop"]
        pages = [
            ask(address, path).status for path in ("/builder", "/builder/pages/x", "/%62uilder")
        ]
        return {*pages, *(call(address, action)[0] for action in actions)}

    assert "First run" in project.run("serve", status=2).stderr
    fill(project, {"domain": "a.test"})
    with serving(project, "--allow-host", "blogs.test") as address:
        assert statuses(address) == {403}
        assert "/builder" not in ask(address, "/").text
    project.environment["AGGREGATOR_TOKEN"] = "a-long-secret"
    with serving(project, "--builder") as address:
        assert statuses(address) == {403}
        assert ask(address, "/builder", Authorization="Bearer a-long-secret").status == 200


def test_a_plan_that_renders_is_previewed_rendered(project, web, chromium):
    web.add(
        "a.test",
        {
            "/": "<ul></ul><script>document.querySelector('ul').innerHTML = '<li>' + '青' + '山'</script>"
        },
    )
    plan = {
        "header": {"uri": web.url("a.test"), "waitFor": "li"},
        "tracks": [{"css": "li", "fields": {"n": "::text"}}],
    }
    (project.folder / "plans").mkdir()
    (project.folder / "plans/p.json").write_text(json.dumps(plan))
    with serving(project, "--builder") as address:
        status, shown = call(address, "open-plan", name="p")
    assert status == 200
    assert "青山" in json.dumps(shown, ensure_ascii=False)


def test_detail_pages_get_the_cookies_that_the_list_set(project, web):
    def member(handler):
        return "<b>Member</b>" if handler.headers["Cookie"] == "sid=1" else Answer(status=403)

    listing = Answer('<a href="/u">青山</a>', headers={"Set-Cookie": "sid=1"})
    web.add("club.test", {"/": listing, "/u": member})
    with serving(project, "--builder") as address:
        page = call(address, "open", url=web.url("club.test"))[1]["page"]
        status, detail = call(address, "follow", page=page, node=2)
        assert status == 200, detail
        details = {"page": detail["page"], "link": 2, "fields": [{"name": "bio", "node": 2}]}
        fields = [{"name": "name", "node": 2}]
        _, shown = call(address, "preview", page=page, fields=fields, details=details)
    assert shown["rows"] == [[["name", "青山"], ["bio", "Member"]]]


def test_taking_out_addresses_leaves_the_other_styles(project, web, browser):
    css = """@import url("/fonts?family=A:wght@400;700");@import '/b;c.css' screen;"""
    css += 'p{background:url("/a (1).png")}b{color:rgb(1, 2, 3)}'
    web.add("club.test", {"/": html("Club", "<p><b>青山</b></p>", f"<style>{css}</style>")})
    with serving(project, "--builder") as address, visiting(browser, address) as page:
        shown = open_in_builder(page, web.url("club.test"))
        expect(shown.get_by_text("青山")).to_have_css("color", "rgb(1, 2, 3)")


def test_the_preview_has_the_rows_of_a_run(project, web):
    listing = "<table><tr><th>Town<tr><td><a href='/t?q=茶'>Ash</a></table>".encode("gbk")
    gbk = Answer(listing, headers={"Content-Type": "text/html; charset=gbk"})
    shops = "<li>1.2万<li>3"
    web.add("a.localhost", {"/north": gbk, "/t": shops, "/t?q=%B2%E8": shops})
    follow = {"link": "a", "tracks": [{"css": "li", "fields": {"n": {"type": "number"}}}]}
    plan = {
        "header": {"uri": web.url("a.localhost", "/{region}"), "each": {"region": ["north"]}},
        "tracks": [
            {"table": "table", "fields": {"link": {"css": "a", "type": "url"}}, "follow": follow}
        ],
    }
    (project.folder / "plans").mkdir()
    (project.folder / "plans/p.json").write_text(json.dumps(plan))
    with serving(project, "--builder") as address:
        _, shown = call(address, "open-plan", name="p")
    town = {"region": "north", "Town": "Ash", "link": web.url("a.localhost", "/t?q=%B2%E8")}
    assert list(map(dict, shown["rows"])) == [town | {"n": 12000}, town | {"n": 3}]
    assert list(map(dict, shown["rows"])) == [row.fields for row in run_plan(Plan(**plan))]

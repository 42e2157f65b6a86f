"""The web pages, served by the real command and driven by a real browser."""

import json
import re
import socket
import zipfile
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support.project import ROOT, wait_until
from tests.support.serving import api, ask, fill, serving, visiting
from tests.support.web import page as html
from tests.support.web import redirect

HOSTILE = "<img src=x onerror=alert(1)>\"'</svg><script>alert(1)</script>"
STAR = {"domain": "a.test", "action": "star"}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(within, name):
    return within.get_by_role("link", name=name, exact=True)


@pytest.mark.both_databases
def test_wandering_through_a_crawl(project, web, browser):
    def about(words):
        return f'<meta name="keywords" content="{words}"><meta name="description" content="写{words}的博客">'

    web.site("a.test", "b.test", "old.test", "gone.test", title="Alpha", head=about("摄影,旅行"))
    web.site("b.test", "a.test", title="Beta", head=about("摄影,机器学习"))
    web.add("old.test", {"/": redirect(web.url("c.test"))})
    web.site("c.test", title="Gamma", head=about("烘焙"))
    project.crawl("a.test")
    with serving(project) as address, visiting(browser, address) as page:
        page.goto("/")
        expect(link(page, "3 sites")).to_be_visible()
        expect(link(page, "摄影 2")).to_be_visible()
        page.keyboard.press("/")
        page.keyboard.type("學習")
        page.keyboard.press("Enter")
        expect(page.locator("article h3")).to_have_text(["Beta"])
        expect(page.locator("mark")).to_have_text(["学习"])

        link(page, "摄影").click()
        expect(page.locator("article")).to_have_count(2)
        expect(link(page.locator("aside"), "旅行 1")).to_be_visible()

        link(page.locator("h3"), "Alpha").click()
        expect(page.locator("#links-in h3")).to_have_text(["Beta"])
        expect(page.locator("#links-out h3")).to_have_text(["Beta", "Gamma"])
        expect(page.locator("details")).to_contain_text("gone.test")
        expect(page.locator("#similar h3").first).to_have_text("Beta")
        expect(link(page, "Visit ↗")).to_have_attribute("href", web.url("a.test"))

        page.goto("/site/old.test")
        expect(page.locator("h1")).to_have_text("Gamma")
        expect(page.locator("#links-in h3")).to_have_text(["Alpha"])
        assert ["a.test", "c.test"] in api(address, "/map/c.test")["links"]
        assert api(address, "/site/a.test")["site"] == project.sites["a.test"]
        assert page.goto("/site/gone.test").status == 404
        expect(page.locator("main")).to_contain_text(project.skipped["gone.test"])
        page.goto("/random")
        expect(page).to_have_url(re.compile(r"/site/[abc]\.test$"))


@pytest.mark.both_databases
def test_curation_reaches_search_and_the_files(project, browser):
    fill(project, {"domain": "a.test"}, {"domain": "blog.csdn.net/b"}, links=[(1, 2)])
    with serving(project) as address, visiting(browser, address) as page:
        page.goto("/site/a.test")
        button(page, "Star").press("Enter")
        expect(button(page, "Unstar")).to_be_focused()
        page.get_by_label("Note", exact=True).fill("worth rereading")
        button(page, "Save note").click()
        page.wait_for_url("**#save-note")
        page.get_by_label("New topic").fill("C/C++")
        button(page, "Add").click()
        button(page, "Remove 摄影").click()
        expect(page.locator("#topics li a")).to_have_text(["C/C++"])
        link(page, "C/C++").click()
        expect(page.locator("article h3")).to_have_text(["a.test ★"])
        assert api(address, "/search?q=rereading")["hits"] == []

        page.goto("/site/a.test")
        link(page.locator("#links-out"), "blog.csdn.net/b").click()
        button(page, "Hide").click()
        expect(button(page, "Show again")).to_be_visible()
        assert api(address, "/search?q=csdn")["hits"] == []
        assert api(address, "/site/a.test")["links_out"] == []
        assert len(api(address, "/map/a.test")["nodes"]) == 1
        wait_until(lambda: list(project.sites) == ["a.test"])

        page.goto("/sites/hidden")
        button(page, "Show again").click()
        expect(page.locator("main")).to_contain_text("Nothing here yet.")
        link(page.locator(".tabs"), "Starred").click()
        expect(page.locator("article h3")).to_have_text(["a.test ★"])
    assert list(project.sites) == ["a.test", "blog.csdn.net/b"]
    assert project.sites["a.test"]["starred"]
    assert project.sites["a.test"]["note"] == "worth rereading"
    assert project.words("a.test") == ["C/C++"]


@pytest.mark.both_databases
def test_the_map_and_the_pages_of_a_large_crawl(project, browser):
    count = 2000
    sites = [{"domain": f"s{n}.test", "words": [f"t{n % 12}"]} for n in range(1, count + 1)]
    links = {(n, 1) for n in range(2, count)} | {(n, n + 1) for n in range(1, count - 1)}
    fill(project, *sites, links=links)
    with serving(project) as address, visiting(browser, address) as page:
        page.goto("/map")
        expect(page.locator("#map.ready .node")).to_have_count(80)
        expect(page.locator(".legend a")).to_have_count(8)
        first, second = (page.locator(".node circle").nth(n) for n in (0, 1))
        assert page.locator(".node.c0").count() == api(address, "/map")["legend"][0]["sites"]

        def gap():
            a, b = first.bounding_box(), second.bounding_box()
            return abs(complex(a["x"] - b["x"], a["y"] - b["y"]))

        fitted, start = gap(), first.bounding_box()
        button(page, "Zoom in").click()
        assert gap() > fitted
        page.keyboard.press("0")
        page.keyboard.press("ArrowLeft")
        assert first.bounding_box()["x"] == pytest.approx(start["x"] + 60, abs=1)
        first.hover()
        page.mouse.down()
        page.mouse.move(start["x"] - 100, start["y"], steps=3)
        page.mouse.up()
        assert first.bounding_box()["x"] < start["x"]
        assert page.url == f"{address}/map", "a drag is not a click"

        page.locator("#map").focus()
        page.keyboard.press("Tab")
        page.keyboard.press("Tab")
        expect(page.locator("#details")).to_contain_text("s2.test")
        page.keyboard.press("Enter")
        page.wait_for_url("**/map/s2.test")
        page.locator(".centre circle").click()
        page.wait_for_url("**/site/s2.test")

        page.goto(f"/map/s{count}.test")
        expect(page.locator("#map line.similar")).to_have_count(11)

        for path in ("/topic/t1", "/search?q=t7", "/sites"):
            page.goto(path)
            before = page.locator("article h3").all_inner_texts()
            link(page, "Next").click()
            expect(page.locator(".pager")).to_contain_text("Page 2")
            assert len({*before, *page.locator("article h3").all_inner_texts()}) == 40


def test_progress_follows_a_running_crawl(project, web, browser):
    def slow(_):
        web.closing.wait(120)
        return html("Beta", "摄影")

    fill(project)
    web.site("a.test", "b.test")
    web.add("b.test", {"/": slow})
    with serving(project) as address, visiting(browser, address) as page:
        page.goto("/")
        expect(page.locator("main")).to_contain_text("No site is listed yet.")
        page.goto("/progress")
        expect(page.locator("h1")).to_have_text("No crawl has run yet")
        with project.start(*project.crawl_command("a.test")) as crawl:
            try:
                expect(page.locator("h1")).to_have_text("The crawl is running")
                expect(page.locator("#last-read")).to_contain_text("a.test")
            finally:
                web.closing.set()
                crawl.communicate(timeout=100)
        expect(page.locator("h1")).to_have_text("The crawl has finished")
        expect(page.locator(".figures dd").first).to_have_text("2")


def test_hostile_text_stays_text_on_a_dark_chinese_phone(project, browser):
    words = [HOSTILE[:40], "..", "a?b#c%2F{d}"]
    site = {"title": HOSTILE, "description": HOSTILE + "x" * 300, "url": "javascript:alert(1)"}
    site |= {"domain": "a.test", "feeds": ["javascript:alert(1)"], "words": words}
    fill(project, site, {"domain": "b.test"}, links=[(1, 2)])
    phone = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark", "locale": "zh-TW"}
    with serving(project) as address, visiting(browser, address, **phone) as page:
        paths = ["/", f"/search?q={quote(HOSTILE)}", "/sites", "/map", "/progress", "/topic/..-"]
        for path in [*paths, f"/topic/{quote(HOSTILE, safe='')}", "/site/a.test"]:
            page.goto(path)
            expect(page.locator("main")).to_contain_text("<img src=x")
            assert page.locator("main img, main script, [href^=javascript]").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        expect(page.locator("body")).to_have_css("background-color", "rgb(23, 22, 20)")
        for word in words:
            link(page.locator("#topics"), word).click()
            expect(page.locator("h1")).to_have_text(word)
            page.go_back()

        expect(button(page, "收藏")).to_be_visible()
        link(page, "English").click()
        expect(button(page, "Star")).to_be_visible()
        page.goto("/progress")
        expect(page.locator("html")).to_have_attribute("lang", "en")


def test_all_wording_is_translated():
    folder = ROOT / "aggregator/pages"
    templates = "".join(path.read_text("utf-8") for path in folder.glob("templates/*.html"))
    used = {text for _, text in re.findall(r"""\bt\((["'])(.*?)\1""", templates)}
    used |= set(re.findall(r'option\("\w+", [^,]+, "(.*?)"', templates))
    for source in (ROOT / "aggregator").rglob("*.py"):
        used |= set(re.findall(r'\bMessage\(\s*"(.*?)"', source.read_text("utf-8")))
    assert {"Search", "Any kind", "There is no such page."} <= used
    assert used <= set(json.loads((folder / "chinese.json").read_bytes()))


def test_another_site_can_neither_read_nor_write(project, web, browser):
    fill(project, {"domain": "a.test"})
    with serving(project) as address:
        form = f'<form method="post" action="{address}/curate"><input name="domain" value="a.test"><button name="action" value="hide">Go</button></form>'
        extras = f'<iframe src="{address}/sites"></iframe><a href="{address}/sites">Sites</a>'
        web.add("127.0.0.1", {"/": html("Other", form + extras)})
        page = browser.new_page()
        page.goto(web.url("127.0.0.1"))
        assert "a.test" not in page.frames[1].content()
        read = "url => fetch(url).then(() => 'read', () => 'refused')"
        assert page.evaluate(read, f"{address}/api/sites") == "refused"
        button(page, "Go").click()
        expect(page.locator("body")).to_contain_text("Requests from other sites are refused.")
        page.go_back()
        link(page, "Sites").click()
        expect(page.locator("article")).to_contain_text("a.test")

        for origin in ("http://other.test", "null", web.url("127.0.0.1", "")):
            assert ask(address, "/api/curate", STAR, Origin=origin).status == 403
        for host in ("other.test", "localhost.other.test", "other.test@localhost"):
            assert ask(address, "/api/sites", Host=host).status == 403
        for back in ("//other.test", "/%5Cother.test", "http://other.test", "/%09/other.test"):
            assert ask(address, f"/language/en?back={back}").headers["Location"] == "/"
        assert project.sql("SELECT * FROM curation") == []
        assert ask(address, "/api/curate", STAR, Origin=address).status == 200


def test_a_shared_directory_is_read_only(project):
    fill(project, {"domain": "a.test"})
    with serving(project, "--allow-host", "blogs.test") as address:
        shown = ask(address, "/site/a.test", Host="blogs.test")
        assert shown.status == 200
        assert 'method="post"' not in shown.text
        assert ask(address, "/api/curate", STAR, Authorization="Bearer ").status == 403
        assert ask(address, "/curate", "domain=a.test&action=star").status == 403
    assert project.sql("SELECT * FROM curation") == []


def test_the_token_allows_changes(project, browser):
    fill(project, {"domain": "a.test"})
    project.environment["AGGREGATOR_TOKEN"] = "sesame"
    with (
        serving(project, "--allow-host", "blogs.test") as address,
        visiting(browser, address) as page,
    ):
        for token, status in [("", 403), ("sésame", 403), ("sesame", 200)]:
            assert (
                ask(address, "/api/curate", STAR, Authorization=f"Bearer {token}").status == status
            )
        page.goto("/site/a.test")
        expect(button(page, "Unstar")).to_have_count(0)
        link(page, "Unlock").click()
        page.get_by_label("Token").fill("barley")
        button(page, "Unlock").click()
        expect(page.get_by_role("status")).to_have_text("That is not the token.")
        page.get_by_label("Token").fill("sesame")
        button(page, "Unlock").click()
        button(page, "Unstar").click()
        expect(button(page, "Star")).to_be_visible()


@pytest.mark.both_databases
def test_the_api_explains_bad_requests(project):
    fill(project, {"domain": "a.test"})
    bodies = ["{", [], {"domain": 1}, STAR | {"action": "stra"}, STAR | {"text": "\ud800"}]
    with serving(project) as address:
        for status, path, body in [
            *((400, "/api/curate", body) for body in bodies),
            (404, "/api/curate", STAR | {"domain": "b.test"}),
            (400, "/api/sites?page=0", None),
            (400, "/api/map?nodes=100000", None),
            (404, "/api/topic/%00%ff", None),
            (404, "/api/site/%00%ff", None),
            (404, "/api/nothing", None),
        ]:
            response = ask(address, path, body)
            assert (response.status, list(json.loads(response.text))) == (status, ["error"]), path
        for query in ("", "%22", "a+OR", "%00%ff", "x&page=999999999"):
            assert api(address, f"/search?q={query}")["hits"] == []


def test_it_says_why_it_cannot_start(project):
    assert "First run" in project.run("serve", status=2).stderr
    fill(project)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        (line,) = project.run("serve", "--port", port, status=2).stderr.splitlines()
    assert f"port {port}" in line
    assert "--port must be" in project.run("serve", "--port", "http", status=2).stderr


def test_it_serves_and_exports_from_a_zipped_package(project):
    egg = project.folder / "aggregator.egg"
    with zipfile.ZipFile(egg, "w") as archive:
        for path in (ROOT / "aggregator").rglob("*"):
            if path.is_file() and path.suffix != ".pyc":
                archive.write(path, path.relative_to(ROOT))
    project.environment["PYTHONPATH"] = str(egg)
    fill(project, {"domain": "a.test"})
    with serving(project) as address:
        assert "谁在写些什么" in ask(address, "/", Accept_Language="fr, en;q=0.5, zh;q=0.8").text
        assert ask(address, "/static/map.js").headers.get_content_type() == "text/javascript"
    for name, path in [("html", "html/index.html"), ("graphml", "links.graphml")]:
        project.run("export", name)
        assert "a.test" in (project.output / path).read_text("utf-8")


@pytest.mark.both_databases
def test_a_topic_has_one_order_on_the_web_and_in_the_files(project):
    fill(project, *({"domain": f"{n}.test"} for n in range(40, 10, -1)))
    project.run("curate", "star", "25.test")
    with serving(project) as address:
        pages = [api(address, f"/topic/{quote('摄影')}?page={n}")["sites"] for n in (1, 2)]
    in_markdown = re.findall(r"\[(\d+\.test)", (project.output / "keywords/摄影.md").read_text())
    assert [site["domain"] for page in pages for site in page] == in_markdown

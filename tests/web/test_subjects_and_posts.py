"""Subjects, posts and narrowing, which the served pages, the API and the static site show alike."""

import json
from datetime import date, timedelta
from urllib.parse import quote

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from aggregator.export.directory import Directory
from aggregator.export.website import Website
from aggregator.store.directory import posts
from aggregator.store.directory.curate import curate
from tests.support.serving import api, ask, fill, serving, visiting
from tests.support.website import texts_in

HOSTILE = "</script><img src=x onerror=alert(1)> [a](http://e.test/) ' {{ 7 * 7 }}"
CODERS = 130  # more than a page of the static site


def ago(days):
    return (date.today() - timedelta(days=days)).isoformat()


def post(domain, title, days, **fields):
    return {"domain": domain, "url": f"https://{domain}/{days}", "title": title, "date": ago(days), "summary": "", "tags": [], **fields}  # fmt: skip


@pytest.fixture
def directory(project):
    written = {
        "busy.test": [post("busy.test", f"Busy {days}", days) for days in range(1, 13)],
        "odd.test": [
            post("odd.test", HOSTILE, 20, summary=HOSTILE),
            post("odd.test", "Unsafe", 400, url="javascript:alert(1)"),
        ],
        "hidden.test": [post("hidden.test", "Secret", 0)],
        **{f"c{n}.test": [post(f"c{n}.test", f"Kernel {n}", 100 + n)] for n in range(CODERS)},
    }
    traits = {
        "busy.test": {"subjects": ["travel", "life"], "words": ["旅行", "独白"]},
        "odd.test": {"subjects": ["travel"], "words": ["旅行"], "language": "en"},
        "hidden.test": {"subjects": ["food"]},
    }
    sites = [
        {"domain": domain, "kind": "blog", "last_posted": its[0]["date"]}
        | traits.get(domain, {"subjects": ["programming"], "words": ["Linux"]})
        for domain, its in written.items()
    ]
    sites[-1]["language"] = "en"
    shop = {"domain": "shop.test", "kind": "other", "subjects": ["travel"], "words": ["旅行"]}
    fill(project, *sites, {**shop, "last_posted": None})
    with project.database() as db:
        with db.transaction():
            for site, its in enumerate(written.values(), 1):
                posts.save(db, site, its, 20)
        curate(db, "hidden.test", "hide", "")
        Directory(db, project.output).refresh()
    return project


def export(project, name="html"):
    with project.database() as db:
        Website(db, project.folder / name).write()
    return project.folder / name


@pytest.mark.both_databases
def test_the_api_narrows_and_counts(directory):
    with serving(directory) as address:
        front = api(address, "/")
        counts = {subject["key"]: subject["sites"] for subject in front["subjects"]}
        assert counts == {"programming": CODERS, "life": 1, "travel": 3}
        assert [post["title"] for post in front["posts"][:3]] == ["Busy 1", HOSTILE, "Kernel 0"]
        assert [topic["word"] for topic in front["topics"]] == ["Linux", "旅行"]
        for path, names in {
            "/sites?subject=travel": ["busy", "odd", "shop"],
            "/sites?kind=other": ["shop"],
            "/sites?language=en&active=20": ["odd"],
            "/sites?active=19": ["busy"],
            "/sites/hidden?kind=other": [],
            "/subject/travel?language=zh": ["busy", "shop"],
            "/topic/travel?kind=blog": ["busy", "odd"],
        }.items():
            found = api(address, path)
            assert [site["domain"] for site in found["sites"]] == [f"{n}.test" for n in names], path
            assert found["total"] == len(names)
        recent = api(address, "/posts?active=30")
        assert [post["title"] for post in recent["posts"]] == [
            "Busy 1",
            "Busy 2",
            "Busy 3",
            HOSTILE,
        ]
        assert (recent["total"], api(address, "/posts")["total"]) == (4, CODERS + 5)
        assert api(address, f"/search?q={quote('旅行')}&kind=other")["total"] == 1
        assert api(address, "/search?q=kernel&posts=1&language=en")["total"] == 1
        assert len(api(address, "/site/busy.test")["posts"]) == 12
        for path in (
            "/",
            "/posts",
            "/subject/food",
            "/site/hidden.test",
            "/search?q=secret&posts=1",
        ):
            assert "Secret" not in json.dumps(api(address, path))
        for path, status in {"/sites?subject=travle": 400, "/posts?active=x": 400, "/subject/x": 404}.items():  # fmt: skip
            assert ask(address, path).status == status


@pytest.mark.parametrize("is_served", [True, False], ids=["served", "static"])
def test_a_reader_browses_and_narrows(directory, browser, is_served):
    def wander(page, front):
        def choose(**chosen):
            for name, value in chosen.items():
                page.locator(f"select[name={name}]").select_option(value)
                page.wait_for_url(f"**{name}={value}**")

        def go(name):
            page.locator("header nav").get_by_role("link", name=name).click()

        sites, titles = page.locator(".cards .name .domain"), page.locator(".post h3")
        status = page.get_by_role("status")
        page.goto(front)
        expect(titles.first).to_have_text("Busy 1")
        expect(titles.nth(1)).to_have_text(HOSTILE)
        page.locator("#subjects").get_by_role("link", name="Travel").click()
        expect(status).to_contain_text("3 sites")
        expect(page.locator(".facts").first).to_contain_text(ago(1))
        expect(page.locator(".facts").last).to_contain_text("No dated post")
        choose(active="30", language="en")
        expect(sites).to_have_text(["odd.test"])
        page.locator(".cards h3 a").click()
        expect(page.locator("#posts h3")).to_have_text([HOSTILE, "Unsafe"])
        expect(page.locator("#about")).to_contain_text("Travel")
        expect(page.locator("#about")).to_contain_text("Blog")
        assert not page.locator("main img, main script, [href^=javascript]").count()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

        go("Posts")
        choose(subject="travel", active="90")
        expect(titles).to_have_text(["Busy 1", "Busy 2", "Busy 3", HOSTILE])
        choose(kind="other")
        expect(page.get_by_text("Try narrowing less")).to_be_visible()

        go("Sites")
        choose(subject="programming")
        expect(status).to_contain_text(str(CODERS))
        page.get_by_role("link" if is_served else "button", name="Next" if is_served else "Show more").click()  # fmt: skip
        expect(sites.last).to_have_text("c39.test" if is_served else "c119.test")
        choose(language="en")
        page.get_by_role("link" if is_served else "button", name="中文").click()
        page.reload()
        expect(sites).to_have_text([f"c{CODERS - 1}.test"])
        expect(page.locator("[name=subject] :checked")).to_have_text("编程")

        page.goto(front)
        page.get_by_role("searchbox").fill("kernel")
        if is_served:
            page.keyboard.press("Enter")
            page.locator(".tabs").get_by_role("link", name="文章").click()
        else:
            page.get_by_role("checkbox").check()
        choose(language="en")
        expect(page.locator(".results .post h3")).to_have_text([f"Kernel {CODERS - 1}"])

    phone = {"viewport": {"width": 360, "height": 740}}
    if is_served:
        with serving(directory) as address, visiting(browser, address, **phone) as page:
            wander(page, "/")
    else:
        root = export(directory).as_uri()
        with visiting(browser, root, **phone) as page:
            wander(page, f"{root}/index.html")


@pytest.mark.both_databases
def test_the_markdown_leads_with_subjects_and_posts(directory):
    index = (directory.output / "index.md").read_text()
    headings = [line[3:] for line in index.splitlines() if line.startswith("## ")]
    assert headings == ["Subjects", "Latest posts", "Shared topics", "Sites"]
    assert index.count("[Busy ") == 1
    assert "(subjects/travel.md) | 3 |" in index
    assert "keywords/独白.md" not in index
    assert f"last posted {ago(1)}" in (directory.output / "keywords/独白.md").read_text()
    travel = (directory.output / "subjects/travel.md").read_text()
    assert "shop.test · no dated post" in travel
    assert "Unsafe" in travel
    for text in (index, travel):
        html = MarkdownIt().render(text)
        assert "onerror" in html
        assert not any(part in html for part in ("<img", 'href="http://e.', "javascript", "Secret"))

    mine = directory.output / "subjects/mine.md"
    mine.write_text("Mine")
    directory.run("curate", "hide", "busy.test")
    assert {path.stem for path in mine.parent.iterdir()} == {"mine", "programming", "travel"}


def test_a_revisit_changes_no_page_and_a_hidden_site_leaves_none(directory):
    def files():
        return texts_in(export(directory))

    before = files()
    assert not any("Secret" in text or "hidden.test" in text for text in before.values())
    directory.sql("UPDATE listings SET fetched_at = '2031-02-03T00:00:00Z'")
    assert files() == before
    with directory.database() as db:
        for n in range(CODERS):
            curate(db, f"c{n}.test", "hide", "")
    assert not any("Kernel" in text or "c1.test" in text for text in files().values())

"""The static site of a directory that is too large to have every site in full."""

import pytest
from lxml import html
from playwright.sync_api import expect

from aggregator import limits
from aggregator.export import website
from aggregator.export.website import Website
from aggregator.store.directory.curate import curate
from tests.support.searchable import add_site, post
from tests.support.serving import visiting
from tests.support.website import texts_in

HOSTILE = "</script><img src=x onerror=alert(1)>"
ODD_TOPIC = "R&D #1+"
OTHERS = 30


@pytest.fixture
def db(project, monkeypatch):
    monkeypatch.setattr(limits, "WEBSITE_PLAIN_SITES", 10)
    monkeypatch.setattr(limits, "WEBSITE_FEATURED_SITES", 2)
    monkeypatch.setattr(website, "_PAGE_SIZES", {"sites": 2, "posts": 2, "topics": 5})
    monkeypatch.setattr(website, "_CHARS_IN_A_FILE", {"profiles": 5000, "lists": 200})
    project.output.mkdir()
    with project.database() as db:
        written = [post(f"Entry {n}", n + 1, f"glaze {n}") for n in range(22)]
        written[1] = post(HOSTILE, 2, HOSTILE) | {"url": "javascript:alert(1)"}
        odd = add_site(db, "odd", "胶片", ODD_TOPIC, title=HOSTILE, text="kiln", written=written, subjects=["life"])  # fmt: skip
        for name in ("member", "member2", "star"):
            add_site(db, name, "胶片", text="kiln", written=[post(name, 400, "glaze")])
        others = [
            add_site(db, f"s{n}", "胶片", written=[post(f"Note {n}", 40 + n)], subjects=["life"])
            for n in range(OTHERS)
        ]
        with db.transaction():
            db.run_many(
                "INSERT INTO links (source, target) VALUES (?, ?)", [(n, odd) for n in others]
            )
            db.run("UPDATE sites SET member = 1")
        curate(db, "star.test", "star")
        yield db


def export(db, project):
    Website(db, project.output / "html").write()
    return project.output / "html"


@pytest.mark.both_databases
def test_starred_sites_and_members_keep_plain_pages(db, project, monkeypatch):
    folder = export(db, project)
    assert {path.stem for path in folder.glob("sites/*")} == {"star.test", "member.test"}
    assert not list(folder.glob("topics/*"))
    pages = [html.fromstring(path.read_bytes()) for path in folder.glob("all/sites*.html")]
    links = {link for page in pages for link in page.xpath("//h3/a/@href")}
    assert links == {"../sites/star.test.html", "../sites/member.test.html", "../all/site.html?site=odd.test"}  # fmt: skip
    assert "in full (2, of at most 2)" in Website(db, folder).catalogue.left_out()

    assert any("odd.test" in text for path, text in texts_in(folder / "search").items())
    curate(db, "odd.test", "hide")
    curate(db, "s1.test", "note", "欠我五百")
    for text in texts_in(export(db, project)).values():
        assert not any(word in text for word in ("odd.test", "Entry", "欠我五百"))

    monkeypatch.setattr(limits, "WEBSITE_PLAIN_SITES", OTHERS + 3)
    assert len(list(export(db, project).glob("sites/*"))) == OTHERS + 3
    assert not (folder / "all/site.html").exists()
    assert not Website(db, folder).catalogue.left_out()


def test_a_reader_reaches_the_others_by_script(db, project, browser):
    root = export(db, project).as_uri()
    with visiting(browser, root, viewport={"width": 360, "height": 740}) as page:
        sites, status = page.locator(".cards .domain"), page.get_by_role("status")
        page.goto(f"{root}/all/sites.html")
        expect(sites).to_have_count(OTHERS + 4)
        page.get_by_role("link", name=HOSTILE).click()
        expect(page.locator("h1")).to_have_text(HOSTILE)
        assert page.title().startswith(HOSTILE)
        titles = ["Entry 0", HOSTILE, *(f"Entry {n}" for n in range(2, 20))]
        expect(page.locator("#posts h3")).to_have_text(titles)
        expect(page.locator("#posts .about")).to_have_count(5)
        page.locator("#links-in button").click()
        expect(page.locator("#links-in h3")).to_have_count(OTHERS)
        assert not page.locator("main img, main script, [href^=javascript]").count()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

        page.get_by_role("link", name=ODD_TOPIC).click()
        expect(page.locator("h1")).to_have_text(ODD_TOPIC)
        expect(sites).to_have_text(["odd.test"])
        page.get_by_role("link", name="胶片").click()
        expect(status).to_contain_text(str(OTHERS + 4))
        page.locator("[name=active]").select_option("30")
        page.reload()
        expect(sites).to_have_text(["odd.test"])

        page.goto(f"{root}/all/posts.html?active=30")
        expect(page.locator(".post h3")).to_have_text(titles[:3])
        page.goto(f"{root}/subjects/life.html")
        expect(sites).to_have_count(OTHERS + 1)
        expect(page.locator("aside .post").first).to_be_visible()
        for unknown in ("site.html?site=gone.test", "site.html", "topic.html?topic=gone"):
            page.goto(f"{root}/all/{unknown}")
            expect(page.locator("#nothing")).to_be_visible()

        for query, found in {
            "kiln": ["star.test", "member.test"],
            "entry": ["odd.test"],
            "glaze&posts=1": ["member", "star"],
            "entry+19&posts=1": ["Entry 19"],
        }.items():
            page.goto(f"{root}/index.html?q={query}")
            expect(
                page.locator("#results h3" if "posts" in query else "#results .domain")
            ).to_have_text(found)

"""What those who may not write can learn, and how they become writers."""

import json
from urllib.parse import quote, urlencode

import pytest
from playwright.sync_api import expect

from aggregator import limits
from aggregator.store.directory import listings, topics
from aggregator.store.directory.curate import curate
from tests.support.keeping import make_member, press
from tests.support.serving import api, ask, fill, serving, visiting

KEEPER = {"Authorization": "Bearer sesame"}
FORM = {"Content_Type": "application/x-www-form-urlencoded"}
UNSEEN = ["secret-hidden.test", "secret-held.test", "secret-other.test", "a.test/secret"]


@pytest.fixture(autouse=True)
def token(project):
    project.environment["AGGREGATOR_TOKEN"] = "sesame"


@pytest.mark.both_databases
def test_visitors_learn_of_no_note_and_no_unshown_site(project):
    fill(
        project,
        {"domain": "a.test", "links": ["b.test", *UNSEEN]},
        {"domain": "b.test", "links": UNSEEN, "found_on": UNSEEN[0], "depth": 1},
        *({"domain": domain} for domain in [*UNSEEN, "old-a.test", "old-hidden.test"]),
        links=[(1, 2), *((a, b) for a in (1, 2) for b in (3, 4, 5, 6)), (3, 1), (4, 1), (5, 1)],
    )
    with project.database() as db:
        for site, new in [(7, "a.test"), (8, UNSEEN[0])]:
            listings.unlist(db, site)
            db.run("UPDATE sites SET moved_to = ?, reason = 'redirects' WHERE id = ?", new, site)
        db.run("UPDATE sites SET held = 1, status = 'replaced' WHERE id = 4")
        db.run("UPDATE sites SET status_detail = 'secret detail'")
        for site in (1, 2, 3, 4):
            make_member(db, site)
        for domain in ["a.test", "b.test", *UNSEEN]:
            curate(db, domain, "star")
            curate(db, domain, "note", "secret note")
        curate(db, UNSEEN[0], "hide")
        topics.count_all(db)
    paths = ["/", "/sites", "/sites/starred", "/posts", "/progress", "/map", "/map/b.test"]
    paths += ["/site/a.test", "/site/b.test", "/site/old-a.test", "/search?q=test"]
    with serving(project) as address:
        for api_or_page in ("/api", ""):
            for path in [*paths, f"/topic/{quote('摄影')}"]:
                answer = ask(address, api_or_page + path)
                assert (answer.status, "secret" in answer.text) == (200, False), path
            for path in ("/sites/hidden", "/candidates", "/trouble"):
                assert ask(address, api_or_page + path).status == 403
                assert ask(address, api_or_page + path, **KEEPER).status == 200
            for path in ("/site/", "/map/", "/map?domain="):
                unknown = ask(address, f"{api_or_page}{path}nowhere.test")
                for name in [*UNSEEN[:3], "old-hidden.test"]:
                    answer = ask(address, api_or_page + path + name)
                    assert answer.status == 404
                    assert answer.text.replace(name, "nowhere.test") == unknown.text
        assert api(address, "/site/a.test/secret") == api(address, "/site/a.test/nothing")
        assert api(address, "/site/a.test")["site"]["links"] == ["b.test"]
        progress = api(address, "/progress")
        assert (progress["listed"], progress["starred"], "hidden" in progress) == (2, 2, False)

        assert "Held" in ask(address, "/progress", **KEEPER).text
        kept = json.loads(ask(address, "/api/site/b.test", **KEEPER).text)
        assert (kept["site"]["note"], kept["chain"]) == ("secret note", [UNSEEN[0], "b.test"])
    project.run("export", "html")
    for page in (project.output / "html").rglob("*.html"):
        assert "secret note" not in page.read_text("utf-8")


def test_guesses_are_slowed_on_every_way_in_but_hold_up_no_known_browser(project, browser):
    fill(project, {"domain": "a.test"})
    with serving(project) as address, visiting(browser, address) as page:

        def unlock():
            page.goto("/unlock")
            page.get_by_label("Token").fill("sesame")
            press(page, "Unlock")

        unlock()
        press(page, "Lock")
        assert ask(address, "/unlock", "token=wrong", **FORM).status == 403
        for _ in range(limits.WRONG_TOKENS - 1):
            assert ask(address, "/sites", Authorization="Bearer wrong").status == 200
        for refused in [
            ask(address, "/unlock", "token=sesame", **FORM),
            ask(address, "/api/curate", {"domain": "a.test", "action": "star"}, **KEEPER),
            ask(address, "/site/a.test", **KEEPER),
        ]:
            assert (refused.status, refused.headers["Set-Cookie"]) == (429, None)
            assert int(refused.headers["Retry-After"]) > 0
        assert ask(address, "/sites").status == 200
        unlock()
        expect(page.get_by_role("button", name="Lock", exact=True)).to_be_visible()


def test_locking_ends_the_pass_and_unlocking_loses_nothing(project, browser):
    fill(project, {"domain": "a.test"})
    with serving(project) as address, visiting(browser, address) as page:
        for elsewhere in ("//other.test", "/\\other.test", "http://other.test", "/\t/other.test"):
            form = urlencode({"token": "sesame", "next": elsewhere})
            assert ask(address, "/unlock", form, **FORM).headers["Location"] == "/"
        page.goto("/sites/hidden?page=1")
        page.get_by_label("Token").fill("sesame")
        press(page, "Unlock")
        expect(page).to_have_url("/sites/hidden?page=1")
        expect(page.locator("h1")).to_have_text("Hidden")

        page.goto("/site/a.test")
        page.locator("#note").fill("one\ntwo")
        cookies = "; ".join(f"{c['name']}={c['value']}" for c in page.context.cookies())
        assert ask(address, "/api/trouble", Cookie=cookies).status == 200
        ask(address, "/lock", "", Cookie=cookies)
        assert ask(address, "/api/trouble", Cookie=cookies).status == 403
        press(page, "Star")
        page.get_by_label("Token").fill("sesame")
        press(page, "Unlock")
        expect(page.locator("#star")).to_have_text("Unstar")
        assert project.sql("SELECT note FROM curation") == [("one\ntwo",)]

        press(page, "Lock")
        expect(page.get_by_role("link", name="Unlock")).to_be_visible()
        page.go_back()
        expect(page.locator("h1")).to_contain_text("a.test")
        expect(page.locator("#note")).to_have_count(0)

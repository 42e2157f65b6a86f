"""The builder's runs, with the real server and the real spider."""

import csv
import json
import threading

import openpyxl
from playwright.sync_api import expect

from aggregator.pages.templating import translate
from aggregator.seeker.loader import parse_plan
from aggregator.web.builder.results import Results
from aggregator.web.builder.run_routes import SENTENCES
from aggregator.web.builder.runs import QUESTION
from tests.support.project import wait_until
from tests.support.serving import api, ask, serving, visiting
from tests.support.web import Answer

FIRST_PAGE = "<li><b>青山</b><i>1</i><li><b>=1+1</b><i>2</i></li><a href='/2'>Next</a>"


def plan_for(url, follow=None, **keys):
    fields = {"who": "b", "age": {"css": "i", "type": "number"}, "note": "p"}
    track = {"css": "li", "fields": fields, **({"follow": follow} if follow else {})}
    return json.dumps({"header": {"uri": url, "next": "body > a"}, "tracks": [track], **keys})


def start(address, plan, name="club", **more):
    response = ask(address, "/api/builder/run", {"name": name, "plan": plan, **more})
    return response.status, json.loads(response.text)


def ending(address):
    wait_until(lambda: api(address, "/builder/run")["state"] not in ("running", "stopping"))
    return api(address, "/builder/run")


def test_a_run_asks_survives_a_reload_stops_and_is_downloaded(project, web, browser):
    may_answer = threading.Event()
    last_row = f"<li><b>白云</b><i>3</i><p>{'long ' * 7000}"
    second_page = lambda _: may_answer.wait(120) and last_row  # noqa: E731
    web.add("club.test", {"/": FIRST_PAGE, "/2": second_page})
    (project.folder / "plans").mkdir()
    (project.folder / "plans/club.json").write_text(plan_for(web.url("club.test")))
    (project.output / "plans").mkdir(parents=True)
    earlier = project.output / "plans/club.jsonl"
    earlier.write_text('{"fields": {"other": 1}}\n')

    def downloaded(label):
        with page.expect_download() as download:
            page.get_by_role("link", name=label).click()
        download.value.save_as(path := project.folder / download.value.suggested_filename)
        return path

    with serving(project, "--builder") as address, visiting(browser, address) as page:
        page.goto("/builder")
        page.locator("#open-plan select").select_option("club")
        page.locator("#open-plan button").click()
        status = page.locator("#run-status")
        page.locator("#run").click()
        page.get_by_role("button", name="Keep them").click()
        assert api(address, "/builder/run") == {"state": None}
        page.locator("#run").click()
        page.get_by_role("button", name="Replace the results").click()
        expect(status).to_have_text("Running: 2 rows from 1 page so far.")
        page.reload()
        expect(status).to_have_text("Running: 2 rows from 1 page so far.")
        assert start(address, plan_for(web.url("club.test")), "second")[0] == 400
        page.locator("#stop").click()
        expect(status).to_have_text("Stopped after 2 rows from 1 page. These are not all the rows.")
        assert downloaded("CSV").name == "club.partial.csv"
        assert "other" in earlier.read_text()

        may_answer.set()
        page.locator("#run").click()
        page.get_by_role("button", name="Replace the results").click()
        expect(status).to_contain_text("Finished: 3 rows")
        first_link = page.locator("[data-extension=csv]").get_attribute("href")
        page.get_by_label("Most pages to read").fill("9")
        page.locator("#run").click()  # an edit of the same draft is not asked about
        expect(page.locator("[data-extension=csv]")).not_to_have_attribute("href", first_link)
        expect(status).to_contain_text("Finished: 3 rows")
        earlier.write_text("")  # the downloads are this run's, whatever comes after it
        rows = [("who", "age"), ("青山", 1), ("=1+1", 2), ("白云", 3)]
        sheet = openpyxl.load_workbook(downloaded("Excel workbook")).active
        assert [row[:2] for row in sheet.values] == rows
        assert sheet["A3"].data_type == "s"
        expect(page.locator("#run-printed")).to_contain_text("1 cell cut")
        lines = downloaded("CSV").read_text("utf-8-sig").splitlines()
        assert [row[0] for row in csv.reader(lines)] == ["who", "青山", "'=1+1", "白云"]
        first = json.loads(downloaded("JSON Lines").read_text("utf-8").splitlines()[0])
        assert next(iter(first.items())) == ("fields", {"who": "青山", "age": 1, "note": None})


def test_a_run_says_when_it_is_not_whole(project, web):
    web.add("club.test", {"/": FIRST_PAGE, "/2": Answer(status=403)})
    rows = "".join(f"<li><b>青山</b><i>{n}</i><a href='/{n}'>More</a></li>" for n in range(3))
    web.add("gaps.test", {"/": rows, "/0": "<p>Poet", "/1": "<p>Cook"})
    project.settings["AGGREGATOR_RETRY_SECONDS"] = 0
    with serving(project, "--builder") as address:
        start(address, plan_for(web.url("club.test", "/gone")))
        run = ending(address)
        assert (run["state"], run["downloads"]) == ("failed", {})
        assert "404" in run["printed"]

        start(address, plan_for(web.url("club.test")))
        run = ending(address)
        assert (run["state"], run["rows"]) == ("partial", 2)
        link = run["downloads"]["csv"]
        assert "青山" in ask(address, link).text
        for trick in ("log", "..%2Fclub.json", "csv%2F..%2Flog"):
            assert ask(address, link.replace("/csv", f"/{trick}")).status == 404

        details = {"link": "a", "fields": {"bio": "p"}}
        with_gaps = plan_for(web.url("gaps.test"), details, name="CLUB")
        assert start(address, with_gaps, "other")[0] == 409
        assert start(address, with_gaps, "other", replace=True)[1]["name"] == "CLUB"
        assert ending(address)["state"] == "flawed"
        assert ask(address, link).status == 404
        assert start(address, with_gaps, "other")[0] == 200
        ending(address)

        one_page = json.loads(plan_for(web.url("club.test")))
        one_page["header"]["maxPages"] = 1
        start(address, json.dumps(one_page), "short")
        run = ending(address)
        assert run["sentence"].startswith("Stopped at “Most pages to read”, after 2 rows")
        assert "青山" in ask(address, run["downloads"]["csv"]).text


def test_downloads_are_for_writers(project):
    project.environment["AGGREGATOR_TOKEN"] = "a-long-secret"
    with serving(project, "--builder") as address:
        for path in ("/api/builder/run", "/builder/results/x/csv"):
            assert ask(address, path).status == 403


def test_only_files_that_the_builder_wrote_for_this_plan_are_its_own(tmp_path):
    def results(file_name, url="http://a.test/", draft="", **keys):
        return Results(tmp_path, file_name, parse_plan(plan_for(url, **keys)), draft)

    (tmp_path / "plans").mkdir()
    (tmp_path / "plans/shop.jsonl").write_text("{}\n")
    assert results("shop").of_others()
    assert results("Shop").of_others()
    assert results("other", name="shop").of_others()
    assert not results("shop", name="other").of_others()
    assert not results("sho").of_others()
    results("shop", draft="1").claim({})
    assert not results("shop", draft="1", key="who").of_others()
    assert results("shop", draft="2", key="who").of_others()
    assert not results("shop").of_others()
    assert results("shop", "http://b.test/").of_others()
    (tmp_path / "plans/shop.jsonl").write_text("{}\n{}\n")
    assert results("shop").of_others()


def test_all_that_a_run_says_is_translated():
    for sentence in (*SENTENCES.values(), QUESTION, "{n} row|{n} rows", "{n} page|{n} pages"):
        assert translate("zh", sentence) != translate("en", sentence)

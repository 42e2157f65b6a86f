import json

from tests.support.web import Answer

DAILY = ("crawl", "plan", "-aplan=p.json", "-aonly=new")


def write_plan(web, project, key, fields, follow):
    project.settings["AGGREGATOR_RETRY_SECONDS"] = "0"
    track = {"css": "li", "fields": fields, "follow": {"link": "a", "fields": follow}}
    plan = {"key": key, "header": {"uri": web.url("a.test", "/")}, "tracks": [track]}
    (project.folder / "p.json").write_text(json.dumps(plan))


def listing(numbers):
    return "".join(
        f"<li><i>news</i><a href=/{n}>{n}</a><u><a href=/{n}.pdf></a></u>" for n in numbers
    )


def test_pages_and_files_that_stay_dead_do_not_fail_later_days(web, project):
    pdf = {"css": "u a", "type": "file"}
    write_plan(web, project, "n", {"n": "a", "pdf": pdf}, {"text": "p"})
    for n in range(6, 14):
        web.add("a.test", {f"/{n}": "<p>ok", f"/{n}.pdf": Answer(b"%PDF-1.4 text")})
    web.add("a.test", {"/": listing(range(13))})
    assert "6 rows kept without details or a file" in project.run(*DAILY).stdout
    web.add("a.test", {"/": listing(range(14))})
    assert "1 new harvest " in project.run(*DAILY).stdout


def test_failed_rows_that_look_alike_are_kept_apart_until_each_is_read(web, project):
    write_plan(web, project, "id", {"kind": "i"}, {"id": "p"})

    def day(numbers, dead):
        pages = {f"/{n}": Answer(status=404) if n in dead else f"<p>{n}" for n in numbers}
        web.add("a.test", pages | {"/": listing(numbers)})
        project.run(*DAILY)
        lines = project.lines("plans/p.jsonl")
        return "".join(line["fields"]["id"] or "?" for line in lines)

    assert day("12345", dead="12") == "??345"
    assert day("123456", dead="13") == "?3452?6"
    assert day("123456", dead="1") == "?34526"

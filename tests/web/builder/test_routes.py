"""Who may use the builder, and that its preview is what a run would give."""

import json

from aggregator.seeker import Plan, run_plan
from tests.support.serving import ask, fill, serving
from tests.support.web import Answer


def call(address, action, **body):
    response = ask(address, f"/api/builder/{action}", body)
    return response.status, json.loads(response.text)


def test_the_builder_is_off_without_the_right_to_write(project):
    def statuses(address):
        actions = ["open", "open-plan", "view", "edit", "cancel", "save", "saved", "run", "stop"]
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
    assert shown["rows"] == [[["n", "青山"]]]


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

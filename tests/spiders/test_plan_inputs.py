import json


def test_a_failed_input_is_named_and_then_tried_alone(web, project):
    web.add("a.test", {"/tea": "<li>1", "/oil": "<li>3"})
    header = {"uri": web.url("a.test", "/{kw}"), "each": {"kw": []}}
    plan = {"header": header, "tracks": [{"css": "li", "fields": {"v": {}}}]}
    (project.folder / "p.json").write_text(json.dumps(plan))
    (project.folder / "words.txt").write_text("tea\nrice\noil\n")
    command = ("crawl", "plan", "-aplan=p.json", "-aeach_kw=words.txt")

    def rows(name):
        return [list(line["fields"].values()) for line in project.lines(f"plans/{name}.jsonl")]

    shown = project.run(*command, status=1).stderr
    assert "1 of 3 inputs failed:\n  kw=rice: " in shown
    assert rows("p.partial") == [["tea", "1"], ["oil", "3"]]
    web.add("a.test", {"/rice": "<li>2"})
    web.hits.clear()
    project.run(*command)
    assert rows("p") == [["tea", "1"], ["oil", "3"], ["rice", "2"]]
    assert {hit.path for hit in web.hits} - {"/robots.txt"} == {"/rice"}

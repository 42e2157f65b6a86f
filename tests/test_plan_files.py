"""`scrapy crawl plan` with a field of type `file`."""

import json

from aggregator.seeker import load_plan, run_plan
from tests.support.web import Answer


def pdf(text):
    return Answer(f"%PDF {text}", headers={"Content-Type": "application/pdf", "ETag": text})


def write_plan(project, url, **more):
    follow = {"link": "a.more", "fields": {"scans": {"css": "a", "type": "file", "list": True}}}
    track = {"css": "li", "fields": {"doc": {"css": "a", "type": "file"}}, "follow": follow}
    path = project.folder / "shop.json"
    path.write_text(
        json.dumps({"header": {"uri": url, "next": "a.next"}, "tracks": [track]} | more)
    )
    return path


def row(name):
    return f'<li><a href="/{name}.pdf">file</a><a class="more" href="/{name}">more</a></li>'


def fill(web, host):
    scans = '<a href="/scan.pdf">scan</a>'
    pages = {"/": row("a") + '<a class="next" href="/2">Next</a>', "/2": row("b")}
    web.add(host, pages | {"/a": scans, "/b": scans})
    web.add(host, {f"/{name}.pdf": pdf(name) for name in ("a", "b", "scan")})


def test_files_are_saved_and_change_only_with_a_good_run(project, web):
    def read(path):
        return (project.output / "plans" / path).read_text()

    fill(web, "a.test")
    command = ["crawl", "plan", f"-aplan={write_plan(project, web.url('a.test'))}"]
    project.run(*command)
    a, b = (line["fields"] for line in project.lines("plans/shop.jsonl"))
    assert list(map(read, [a["doc"], b["doc"], *b["scans"]])) == ["%PDF a", "%PDF b", "%PDF scan"]
    assert len(web.asked(path="/scan.pdf")) == 1
    for path, page in {"/2": "/", "/b": "/2", "/b.pdf": "/2", "/scan.pdf": "/a"}.items():
        assert web.asked(path=path)[0].headers["Referer"] == web.url("a.test", page)

    web.add(
        "a.test", {"/a.pdf": pdf("new"), "/scan.pdf": pdf("x" * 2000), "/b.pdf": pdf("x" * 2000)}
    )
    failed = project.run(*command, "-sDOWNLOAD_MAXSIZE=1000", status=1)
    assert "3 of 4 files failed" in failed.stderr
    assert "larger than 1,000 bytes" in failed.stderr
    assert read(a["doc"]) == "%PDF a"

    web.add("a.test", {"/b.pdf": "<p>No</p>"})
    project.run(*command, "-arestart=true")
    assert read(a["doc"]) == "%PDF new"
    last = project.lines("plans/shop.jsonl")[1]
    assert last["fields"]["doc"] is None
    assert "in place of the file" in last["error"]


def test_a_daily_run_knows_a_row_by_its_file(project, web):
    fill(web, "a.test")
    plan = write_plan(project, web.url("a.test"), key="doc")
    command = ["crawl", "plan", f"-aplan={plan}", "-aonly=new"]
    project.run(*command)
    web.add("a.test", {"/": row("c") + row("a"), "/c": "<p>No scans</p>", "/c.pdf": pdf("c")})
    web.hits.clear()
    project.run(*command)
    assert [hit.path for hit in web.hits if hit.path.endswith(".pdf")] == ["/c.pdf"]
    assert len(project.lines("plans/shop.jsonl")) == 3


def test_the_python_api_gives_the_address(project, web):
    fill(web, "127.0.0.1")
    first, _ = run_plan(load_plan(write_plan(project, web.url("127.0.0.1"))))
    assert first.fields["doc"] == web.url("127.0.0.1", "/a.pdf")
    assert type(first.fields["scans"][0]) is str
    assert not web.asked(path="/a.pdf")

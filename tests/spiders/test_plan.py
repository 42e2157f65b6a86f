import csv
import json
from urllib.parse import parse_qs, quote, urlsplit

import pytest

from aggregator.demo.web import serve
from aggregator.seeker import Plan, run_plan
from tests.support.web import Answer, redirect

ROWS = [{"css": "li", "fields": {"n": "::text"}}]


@pytest.fixture
def run(web, project):
    del project.settings["AGGREGATOR_ALLOW_NETWORKS"]
    project.settings["AGGREGATOR_RETRY_SECONDS"] = "0"

    def run(*words, tracks=ROWS, status=0, **header):
        plan = {"header": {"uri": web.url("a.test", "/list"), **header}, "tracks": tracks}
        (project.folder / "p.json").write_text(json.dumps(plan))
        return project.run("crawl", "plan", "-aplan=p.json", *words, status=status)

    return run


def column(project, name="n"):
    return [line["fields"][name] for line in project.lines("plans/p.jsonl")]


def test_the_shipped_plans_on_stand_ins(web, project):
    project.environment["http_proxy"] = web.url("127.0.0.1")
    web.add(
        "blog.csdn.net",
        {"/peoplelist.html?channelid=0&page=1": '<div class="page_nav"><span> 博客专家，共9页'},
    )
    web.add(
        "tieba.baidu.com",
        {
            "/f?kw=%E7%88%AC%E8%99%AB&ie=utf-8&pn=50": '<div class="threadlist_title pull_left j_th_tit "><a>帖'
        },
    )
    project.run("crawl", "plan", "-aplan=csdn.json")
    project.run("crawl", "plan", "-aplan=tieba", "-aparams=kw=爬虫")
    (line,) = project.lines("plans/csdn.jsonl")
    assert list(line) == ["plan", "url", "record", "time", "nodes", "keywords"]
    assert line["nodes"] == [
        {"tag": "span", "attrs": {}, "text": "博客专家，共9页", "html": " 博客专家，共9页"}
    ]
    assert "专家" in [keyword["word"] for keyword in line["keywords"]]
    assert project.lines("plans/tieba.jsonl")[0]["record"] == "帖子链接"
    assert not (project.output / "index.md").exists()
    del project.environment["http_proxy"]
    with serve(0) as port:
        project.run(
            "crawl", "plan", "-aplan=demo-feed", f"-aurl=qingshan.localhost:{port}/atom.xml"
        )
    assert project.lines("plans/demo-feed.jsonl")[0]["fields"]["link"].endswith("/posts/1/")


def test_details_keep_their_rows(web, project, run):
    links = ["/slow", "/same", "/gone", "/same", web.url("b.test")]
    rows = "".join(f'<li><a href="{link}">{n}</a>' for n, link in enumerate(links))
    web.add(
        "a.test", {"/list": rows + "<li>5", "/slow": Answer("<p>慢", delay=0.3), "/same": "<p>同"}
    )
    web.site("b.test")
    run(tracks=[{**ROWS[0], "follow": {"link": "a", "fields": {"bio": "p"}}}])
    assert column(project) == list("012345")
    assert column(project, "bio") == ["慢", "同", None, "同", None, None]
    errors = [line.get("error") for line in project.lines("plans/p.jsonl")]
    assert "HTTP 404" in errors[2]
    assert "not a public address" in errors[4]
    assert (len(web.asked(path="/same")), web.asked("b.test")) == (1, [])


@pytest.mark.parametrize("past_the_end", ["<p>none", "<li>50", Answer(status=404)])
def test_counting_up_ends_by_itself(web, past_the_end):
    web.add("a.localhost", {"/?pn=0": "<li>0", "/?pn=50": "<li>50", "/": past_the_end})
    header = {"uri": web.url("a.localhost", "/?pn=0"), "pageParam": "pn", "pageStep": 50}
    assert [row.fields["n"] for row in run_plan(Plan(header=header, tracks=ROWS))] == ["0", "50"]
    assert len(web.asked(path="/?pn=100")) == 1
    numbers = [int(hit.path.partition("=")[2]) for hit in web.hits if "=" in hit.path]
    is_missing = isinstance(past_the_end, Answer)  # then a few pages further on are tried
    assert max(numbers) == 600 if is_missing else max(numbers) < 250


def test_next_links_fail_at_a_loop_and_end_at_max_pages(web, project, run):
    web.add("a.test", {"/list": "<li>1</li><a href=2>", "/2": "<li>2</li><a href=list>"})
    assert "leads back" in run(next="a", status=1).stderr
    assert "Stopped at maxPages" in run(next="a", maxPages=1).stdout
    assert column(project) == ["1"]


def test_json_both_ways(web, project, run):
    def api(request):
        page = json.loads(request.hit.body)["query"]["page"]
        rows = [{"n": page}] * (page < 4)
        return Answer(json.dumps({"rows": rows}), headers={"Content-Type": "application/json"})

    web.add("a.test", {"/list": api})
    tracks = [{"jmespath": "rows", "fields": {"n": "n"}}]
    run("-aparams=query.page=2", tracks=tracks, json={"query": {"page": 1}}, pageParam="query.page")
    assert column(project) == [2, 3]


def test_a_gbk_form(web, project, run):
    page = Answer("<li>甲".encode("gbk"), headers={"Content-Type": "text/html; charset=gbk"})
    web.add("a.test", {"/list": page})
    run(
        "-aparams=b=C++",
        uri=web.url("a.test", "/list?q=爬"),
        method="POST",
        params={"a": "虫", "b": 1},
        encoding="gbk",
    )
    assert (web.hits[-1].path, web.hits[-1].body) == ("/list?q=%C5%C0", b"a=%B3%E6&b=C%2B%2B")
    assert column(project) == ["甲"]


def test_a_saved_page_and_empty_harvests(web, project, run):
    (project.folder / "saved.html").write_text("<li>1")
    result = run(
        "-aurl=saved.html", tracks=[{"prefix": tag, "recycle": True} for tag in ("li", "b")]
    )
    assert [len(line["nodes"]) for line in project.lines("plans/p.jsonl")] == [1, 0]
    assert "the first to find none" in result.stdout
    assert not web.lookups


def test_a_failed_run_leaves_the_last_good_files(web, project, run):
    web.add("a.test", {"/list": "<li>good"})
    run()
    good = {path: path.read_bytes() for path in (project.output / "plans").iterdir()}
    for routes, message in [
        ({"/list": Answer("<li>bad", 500)}, "HTTP 500"),
        ({"/list": "<p>"}, "nothing harvested"),
        ({"/list": "<div>" * 3000 + "<li>deep"}, "the rest was lost"),
        (
            {"/list": "<li>new</li><a href=2>", "/2": "<title>Just a moment...</title>"},
            "a bot challenge",
        ),
        ({"/list": "<li>new</li><a href=2>", "/2": Answer(status=403)}, "HTTP 403"),
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "ROBOTSTXT_OBEY"),
    ]:
        web.add("a.test", routes)
        assert message in run(next="a", status=1).stderr
        assert {path: path.read_bytes() for path in good} == good
    assert project.lines("plans/p.partial.jsonl")[0]["fields"] == {"n": "new"}
    run("-sROBOTSTXT_OBEY=False")
    assert set((project.output / "plans").iterdir()) == set(good)


def test_csv_is_safe_for_excel(web, project, run):
    web.add("a.test", {"/list": "<li>=1+1<li>@甲<li>-2"})
    run("-O", "rows.csv", tracks=[{"css": "li", "fields": {"=n": "li", "url": {"type": "number"}}}])
    for path in (project.folder / "rows.csv", project.output / "plans/p.csv"):
        assert path.read_bytes().startswith(b"\xef\xbb\xbf")
        rows = [row[:2] for row in csv.reader(path.read_text("utf-8-sig").splitlines())]
        assert rows == [["'=n", "url"], ["'=1+1", "1"], ["'@甲", ""], ["'-2", "-2"]]


def test_login_and_secrets(web, project, run):
    password, token = "pä ss&w0rd", "t0ken-123"

    def login(request):
        form = parse_qs(request.hit.body.decode())
        if form == {"csrf": ["c1"], "pw": [password]} and "pre=1" in request.headers["Cookie"]:
            return Answer(status=302, headers={"Location": "/list", "Set-Cookie": "sid=s1"})
        page = "<form><input type=hidden name=csrf value=c1><input type=PASSWORD name=pw></form>"
        return Answer(page, headers={"Set-Cookie": "pre=1"})

    def members(request):
        links = [
            web.url("b.test", "/clean"),
            web.url("b.test", "/?" + urlsplit(request.path).query),
        ]
        rows = "".join(f'<li><a href="{link}">{token} {quote(password)}</a>' for link in links)
        return rows if "sid=s1" in request.headers["Cookie"] else Answer(status=403)

    web.add("a.test", {"/login": login, "/list": members})
    web.add("b.test", {"/clean": "<p>ok"})
    project.settings["AGGREGATOR_ALLOW_NETWORKS"] = "127.0.0.1"
    project.environment["AGGREGATOR_VAR_TOKEN"] = token
    plan = {
        "login": {"uri": web.url("a.test", "/login"), "params": {"pw": "${password}"}},
        "params": {"key": "${token}"},
        "headers": {"X-Token": "${TOKEN}"},
        "cookies": {"own": "${token}"},
        "tracks": [{**ROWS[0], "follow": {"link": "a", "fields": {"p": "p"}}}],
    }
    assert "AGGREGATOR_VAR_PASSWORD" in run(**plan, status=2).stderr
    assert "login form again" in run("-avar_password=wrong", **plan, status=1).stderr
    assert "secrets are for" in run("-avar_password=x", "-aurl=b.test", **plan, status=2).stderr
    result = run(f"-avar_password={password}", "-LDEBUG", **plan)
    assert (column(project), column(project, "p")) == (["*** ***"] * 2, ["ok", None])
    assert web.asked("a.test")[-1].headers["X-Token"] == token
    files = "".join(path.read_text() for path in (project.output / "plans").iterdir())
    seen = result.stdout + result.stderr + files + str(web.asked("b.test"))
    assert "key=***" in result.stderr
    assert not [secret for secret in ("t0ken", "w0rd", "sid=") if secret in seen]


def test_a_plan_reads_nothing_else_of_the_environment(web, run):
    assert "needs the variable 'home'" in run(params={"a": "${HOME}"}, status=2).stderr


def test_a_form_is_not_sent_on_to_another_host(web, project, run):
    project.settings["AGGREGATOR_ALLOW_NETWORKS"] = "127.0.0.1"
    web.add("a.test", {"/list": redirect(web.url("b.test"), 307)})
    web.site("b.test")
    result = run("-avar_key=hunter2", method="post", params={"key": "${key}"}, status=1)
    assert "would send a secret" in result.stderr
    assert not web.asked("b.test")


def test_searchers_are_registered_by_name(web, project, run):
    (project.folder / "mine.py").write_text(
        "from aggregator.seeker import Searcher\n"
        "class Odd(Searcher):\n"
        "    def matches(self, element, *_): return element.text in ('1', '3')\n"
    )
    web.add("a.test", {"/list": "<li>1<li>2<li>3"})
    tracks = [{"prefix": "li", "fields": {"n": "::text"}}]
    assert "AGGREGATOR_SEARCHERS" in run(searcher="mine.Odd", tracks=tracks, status=2).stderr
    run('-sAGGREGATOR_SEARCHERS={"odd": "mine.Odd"}', searcher="odd", tracks=tracks)
    assert column(project) == ["1", "3"]


def test_a_secret_is_masked_as_a_json_number_too():
    plan = Plan(
        header={"uri": "a.test", "params": {"k": "${k}"}}, tracks=[{"fields": {"all": "@"}}]
    )
    (row,) = run_plan(plan, markup='{"pin": 12345678, "12345678": 1}', variables={"k": "12345678"})
    assert row.fields == {"all": {"pin": "***", "***": 1}}


def test_selectors_that_find_nothing_are_pointed_out(web, run):
    web.add("a.test", {"/list": "<li><a href=1>1</a>", "/1": "<p>"})
    shown = run(
        next=".nxt",
        tracks=[{**ROWS[0], "follow": {"link": "a", "fields": {"bio": ".bio"}}}],
        status=1,
    ).stdout
    assert "`next` found no link" in shown
    assert "'bio' is empty in every row" in shown

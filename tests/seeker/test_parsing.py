import json

import pytest

from aggregator.errors import InputError
from aggregator.net.messages import FetchError
from aggregator.seeker import load_plan
from aggregator.seeker.explain import explain
from aggregator.seeker.harvest import harvest_page
from aggregator.seeker.script_data import data_in
from aggregator.seeker.source import Source
from aggregator.urls import parse_url

URL = parse_url("https://club.example/a/list")
SCRIPTS = {"css": "script", "parse": "json"}


def plan(*tracks):
    return load_plan(json.dumps({"header": {"uri": str(URL)}, "tracks": tracks}))


def rows(text, *tracks):
    return [row.fields for row in harvest_page(plan(*tracks), Source(text, URL)).harvests]


@pytest.mark.parametrize(
    ("script", "values"),
    [
        ('{"a": "two\nlines"}', [{"a": "two\nlines"}]),
        ('//<![CDATA[\n{"a": 1}\n//]]>', [{"a": 1}]),
        ('window["x"] = window.x || {}; x.a = {"a": "};"}; b = [1]', [{"a": "};"}, [1]]),
        ("// x = {a: 1}\ns = 'y = {b: 2}'; r = /'/; z = {c: 3, /* } */}", [{"c": 3}]),
        (
            r"x = {a: 'it\'s \x41\ud83d\ude00', 'b': `t`, 3: .5}",
            [{"a": "it's A😀", "b": "t", "3": 0.5}],
        ),
        ("x = {a: !0, b: !1, c: '!0', d: true}", [{"a": True, "b": False, "c": "!0", "d": True}]),
        ("x = {a: undefined, b: y, c: new Date(1), d: `${y}`}", [dict.fromkeys("abcd")]),
        ("x = {a: function () { return 'b' }, b: 'x' + y, c: 1}", [{"a": None, "b": None, "c": 1}]),
        (r'x = JSON.parse("{\"a\": \"\\\"茶\"}")', [{"a": '"茶'}]),
        ("x = JSON.parse(decodeURIComponent('%7B%22a%22%3A1%7D'))", [{"a": 1}]),
        ('<!-- {"a": 1} -->', [{"a": 1}]),
        ('/*<![CDATA[*/{"a": 1}/*]]>*/', [{"a": 1}]),
        ('<![CDATA[{"a": 1}]]>', [{"a": 1}]),
        ('{"a": 1}\n{"a": 2}', [{"a": 1}, {"a": 2}]),
        ("x = {a: 60*60, b: true&&y, c: 1e-3}", [{"a": None, "b": None, "c": 0.001}]),
        (
            "window.__NUXT__=(function(a,$,e,f,t){f.x=1;return {a:a,b:[$,'a',e,f,t]}}"
            "(5,'y)',void 0,{},true));",
            [{"a": 5, "b": ["y)", "a", None, None, True]}],
        ),
        ("function f(a) { if (a[0]) { g() } }", []),
        ('x = {"a": [{"b": 1}, {"b": 2}', []),
        ("x = " + "[" * 5000 + "]" * 5000, []),
    ],
    ids=range(19),
)
def test_the_data_in_a_script(script, values):
    assert list(data_in(script)) == values


@pytest.mark.parametrize(
    "text",
    [
        'jQuery1_2({"a": 1});\n',
        "/**/ typeof cb === 'function' && cb({a: 1})",
        ')]}\',\n{"a": 1}',
        'for (;;);{"a": 1}',
    ],
)
def test_jsonp_is_json(text):
    assert Source(text, URL, content_type="text/javascript").root == {"a": 1}


@pytest.mark.parametrize("text", ['cb({"a": [1', 'cb({"a": 1}); cb({"a": 2})'])
def test_broken_jsonp_is_not(text):
    with pytest.raises(FetchError, match="not valid JSON"):
        Source(text, URL, kind="json")


def test_json_ld_among_other_scripts_and_back_to_the_page():
    page = """<script src=x.js></script><script>track()</script><h1>Tea</h1>
    <script>{"name": "a", "url": "1"}</script><script>[{"name": "b", "url": "/2"}]</script>"""
    fields = {"name": "name", "url": {"select": "url", "type": "url"}}
    heading = {"css": "h1", "fields": {"v": {}}}
    assert rows(page, SCRIPTS | {"fields": fields, "reset": True}, heading) == [
        {"name": "a", "url": "https://club.example/a/1"},
        {"name": "b", "url": "https://club.example/2"},
        {"v": "Tea"},
    ]


def test_markup_in_json_in_an_attribute():
    page = """<base href=/b/><p data-x='{"all": ["<li><a href=1>x</a>", null, "<li>y<li>z"]}'>"""
    found = rows(
        page,
        {"css": "p::attr(data-x)", "parse": "json"},
        {"jmespath": "all", "parse": "html"},
        {"prefix": "li", "fields": {"v": {}, "url": {"css": "a", "type": "url"}}},
    )
    assert [row["v"] for row in found] == ["x", "y", "z"]
    assert found[0]["url"] == "https://club.example/b/1"


def test_a_table_in_a_comment_and_json_in_json():
    page = "<p><!-- <table><tr><th>A<tr><td>x</table> -->"
    assert rows(page, {"xpath": "//comment()", "parse": "html"}, {"table": "table"}) == [{"A": "x"}]
    inner = {"parse": "json", "fields": {"v": "v"}}
    assert rows(json.dumps({"d": '[{"v": 1}]'}), {"jmespath": "d"}, inner) == [{"v": 1}]


@pytest.mark.parametrize(
    ("tracks", "error"),
    [
        ([SCRIPTS | {"fields": {"v": "a > .b"}}], "bad JMESPath"),
        ([{"jmespath": "a", "parse": "html", "fields": {"v": "a[0].b |"}}], "bad XPath"),
        ([SCRIPTS, {"css": "li"}], r"tracks\[1\] searches parsed JSON"),
        ([SCRIPTS | {"fields": {"v": {"css": "a"}}}], "'v' reads parsed JSON"),
        ([{"parse": "yaml"}], "'json' or 'html'"),
    ],
)
def test_the_wrong_language_is_refused_on_loading(tracks, error):
    with pytest.raises(InputError, match=error):
        plan(*tracks)


@pytest.mark.parametrize(
    ("text", "tracks", "hint"),
    [
        ("<script>f()</script>", [SCRIPTS], "no JSON in the 1 found"),
        ("<script>x = {list: 1}</script>", [SCRIPTS, {"jmespath": "lst"}], "keys here are list"),
        ('{"a": "<p class=row>"}', [{"jmespath": "a", "parse": "html"}, {"css": ".rw"}], "`row`"),
    ],
)
def test_an_empty_result_is_explained(text, tracks, hint):
    source = Source(text, URL)
    assert hint in "".join(explain(harvest_page(plan(*tracks), source), source))

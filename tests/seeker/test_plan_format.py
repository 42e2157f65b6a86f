"""Plans as people write them, right and wrong, and the values of fields."""

import json

import jsonschema
import pytest

from aggregator.errors import CrawlError, InputError
from aggregator.seeker import Plan, load_plan, parse_plan, run_plan
from tests.support.project import ROOT

HEADER = {"uri": "http://a.test/list/"}


def test_a_plan_as_people_write_it(tmp_path):
    text = """{ // 说明
      'header': {'method': 'POST', "seacher": 'com.nico.seeker.searcher.impl.NicoSearcher',
                 'uri': 'http://a.test', 'params': [{'key': 'page', 'value': 1},],},
      /* two */ 'tracks': [{'Prefix': 'a', 'paramName': null, 'recycle': 'TRUE', 'reset': '', 'record': '页码'}],
    }"""
    (tmp_path / "p.json").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_plan(tmp_path / "p").model_dump(exclude_defaults=True, exclude={"header": {"seacher"}}) == {
        "header": {"uri": "http://a.test", "method": "post", "params": [{"key": "page", "value": "1"}]},
        "tracks": [{"prefix": "a", "recycle": True, "record": "页码"}],
        "name": "p",
    }  # fmt: skip


@pytest.mark.parametrize(
    ("tracks", "message"),
    [
        ('\n{"css": "a"  "b"}', 'x.json:2:14: unexpected """\n  {"css": "a"  "b"}]}\n               ^'),
        ('{"css": "a[href"}', "bad CSS selector `a[href`"),
        ('{"css": "a:nope"}', "bad CSS selector `a:nope`"),
        ('{"xpath": "//a["}', "bad XPath `//a[`"),
        ('{"css": "a", "fields": {"x": "a >"}}', "bad CSS selector `a >`"),
        ('{"jmespath": "a", "fields": {"x": "a::text"}}', "bad JMESPath `a::text`"),
        ('{"css": "a", "prefix": "b"}', "give only one kind"),
        ('{"css": "a::text"}', "a track finds elements"),
        ('{"fields": {"x": {"regex": "("}}}', "bad regular expression `(`"),
        (r'{"fields": {"x": {"regex": "\d"}}}', r"write \\d"),
        ('{"recycle": "perhaps"}', "tracks[0].recycle: should be a valid boolean"),
        ('{"css": "a", "css": "b"}', 'key "css"'),
        ('"a"', "tracks[0]: should be an object"),
        ("[" * 10_000, "nested deeper than the limit"),
        ('"' + "a" * 200_000 + '"', "larger than the limit"),
    ],
    ids=lambda value: value[:30],
)  # fmt: skip
def test_a_wrong_plan(tracks, message):
    with pytest.raises(InputError) as caught:
        parse_plan(f'{{"header": {json.dumps(HEADER)}, "tracks": [{tracks}]}}', "x.json")
    assert message in str(caught.value)


def test_the_deepest_plan_allowed():
    plan = parse_plan(
        '{"header": {"uri": "a.test"}, "tracks": [' + '{"trackBeans": [' * 19 + "]}" * 20
    )
    assert len(list(plan.walk())) == 19


@pytest.mark.parametrize("uri", ["file:///etc/passwd", "/etc/passwd", "data:,x", "page.html"])
def test_a_plan_names_no_local_file(uri):
    with pytest.raises(InputError, match="not an http or https address"):
        parse_plan(json.dumps({"header": {"uri": uri}}))


def test_the_published_schema_is_current_and_takes_the_shipped_plans(project):
    schema = json.loads((ROOT / "docs/plan.schema.json").read_text())
    assert json.loads(project.run("plan", "schema").stdout) == schema
    plans = list((ROOT / "plans").glob("*.json"))
    assert project.run("plan", "check", *plans).stdout.count("OK") == len(plans) >= 4
    for path in plans:
        jsonschema.validate(json.loads(path.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"header": HEADER, "tracks": [{"prefx": "a"}]}, schema)


def values(field, markup, **track):
    plan = Plan(header=HEADER, tracks=[{"fields": {"x": field}, **(track or {"css": "li"})}])
    return [row.fields["x"] for row in run_plan(plan, markup=markup)]


@pytest.mark.parametrize(
    ("field", "markup", "expected"),
    [
        ("b::text", "<li><b> 甲<i>乙</i> </b><li><li><b></b>", ["甲乙", None, None]),
        ("//b", "<li><li><b>甲</b>", [None, "甲"]),
        ("(//b | //i)[1]/text()", "<li><li><b>甲<i>乙</i></b>", [None, "甲"]),
        ("li:nth-child(2)", "<ul><li id=r><ul><li>a<li>b</ul><li id=r><ul><li>c<li>d</ul>", ["b", None, "b", "d", None, "d"]),
        ("b[2]/a/@href", "<li><b></b><b><a href=x>", ["x"]),
        ("::attr(id)", "<li id=1><b id=2></b></html><li id=3>", ["1", "3"]),
        ({"type": "number"}, "<li>1 299 €<li>CHF 1'299.50<li>3千万<li>1万2千<li>5千克<li>1.2w<li>1.2M<li>1万5<li>3 个", [1299, 1299.5, 3e7, 12000, 5, 12000, None, None, 3]),
        ("@id", "<li id=1>", ["1"]),
        ("::text", "<li>甲", ["甲"]),
        ({"css": "b", "list": True}, "<li><b>1</b><b>2</b><li>", [["1", "2"], []]),
        ({"css": "a", "type": "url"}, "<li><a href='../1#x'></a><li><a href='javascript:;'>", ["http://a.test/1#x", None]),
        ({"css": "img::attr(src)", "type": "url"}, "<base href='//b.test'><li><img src=1>", ["http://b.test/1"]),
        ({"type": "number"}, "<li>$12<sup>99</sup><li><del>199</del>99<li>10³<li>1½<li><b>12</b>.<i>99</i><li>50m²<li>7 <i>1</i>2", [None, None, None, None, 12.99, 50, 7]),
        ({"regex": r"共(\d+)页", "type": "number"}, "<li>42条 共3页<li>无", [3, None]),
        ({"type": "html"}, "<li><b>1</b>", ["<b>1</b>"]),
        ({"type": "number"}, "<li>¥1,299.50<li>-3℃<li>1.2万<li>No-7<li>.5<li>5kg<li>1.234,5<li>3,5", [1299.5, -3, 12000, 7, 0.5, 5, 1234.5, None]),
    ],
)  # fmt: skip
def test_fields(field, markup, expected):
    assert values(field, markup) == expected


def test_json_fields_keep_their_types():
    data = '{"rows": [{"x": 0}, {"x": false}, {"x": [1]}, {"x": " a "}, {}]}'
    assert values("x", data, jmespath="rows") == [0, False, [1], "a", None]


@pytest.mark.parametrize(
    ("tracks", "hint"),
    [
        ([{"prefix": "div", "paramName": "class", "paramValue": "title", "recycle": True}], "no div has class `title`; 2 have `row title `"),
        ([{"css": "div.titel a", "recycle": True}], "2 match `div`; nothing has class `titel`; 2 have `title`"),
        ([{"prefix": "div"}, {"prefix": "p", "recycle": True}], '1 elsewhere on the page would match after a "reset"'),
        ([{"prefix": "div"}], "No track harvests"),
        ([{"jmespath": "a", "recycle": True}], "the page is not JSON"),
    ],
)  # fmt: skip
def test_an_empty_result_explains_itself(tracks, hint):
    with pytest.raises(CrawlError) as caught:
        run_plan(
            Plan(header=HEADER, tracks=tracks), markup='<div class="row title "></div>' * 2 + "<p>"
        )
    assert hint in str(caught.value)


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ({"expect": ""}, "expect needs a selector"),
        ({"next": "a", "end": " "}, "end needs a selector"),
        ({"pageParam": "{page}"}, "without braces: 'page'"),
    ],
)
def test_a_slip_that_would_change_the_paging(header, message):
    with pytest.raises(InputError, match=message):
        parse_plan(json.dumps({"header": {"uri": "http://a.test/"} | header}))

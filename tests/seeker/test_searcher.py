"""Seeker's search rules."""

import lxml.html
import pytest
from scrapy.http import XmlResponse

from aggregator.seeker import Plan, Searcher, run_plan

PAGE = """<body id=body>
<ul id=outer class=shelf><li id=tea><a id=green class="name ">绿茶</a>
  <ul id=inner class=shelf><li id=oolong><a id=rock class=name>岩茶</a></ul></ul>
<p id=end><img id=cup><b id=mark class=name>完</b></p>"""


def ids(elements):
    return " ".join(element.attrs["id"] for element in elements)


def take(prefix="", **keys):
    return {"prefix": prefix, "recycle": "true", **keys}


@pytest.mark.parametrize(
    ("tracks", "harvests"),
    [
        ([take("ul"), take("ul"), take("a")], ["outer inner", "outer inner", "green rock"]),
        ([take(paramName="class", paramValue="name")], ["rock mark"]),
        ([take("A", paramName="CLASS", paramValue="name ")], ["green"]),
        ([take("p"), take("a"), take("p", reset=True), take("p")], ["end", "", "", "end"]),
        ([take("p", reset=True, trackBeans=[take("a")])], ["end", "green rock"]),
        ([{"prefix": "body", "trackBeans": [take("p")]}, take("a")], ["end", ""]),
        ([{"prefix": "p"}, take(paramName=" ", paramValue="x", type="unique")], ["end cup mark"]),
        ([{"css": "ul"}, take(css="a")], ["green rock"]),
        ([{"prefix": "p"}, take(xpath="//*[@class]")], ["mark"]),
    ],
)
def test_tracks(tracks, harvests):
    found = run_plan(Plan(header={"uri": "http://a.test"}, tracks=tracks), markup=PAGE)
    assert [" ".join(node["attrs"]["id"] for node in h.nodes) for h in found] == harvests


def test_no_tracks_harvest_the_page():
    (harvest,) = run_plan(
        Plan(header={"uri": "http://a.test"}), markup="<p>a&lt;<script>x</script>"
    )
    inner = "<body><p>a&lt;<script>x</script></p></body>"
    assert harvest.nodes == [{"tag": "html", "attrs": {}, "text": "a<", "html": inner}]


def test_the_current_set():
    searcher = Searcher(PAGE).search("ul")
    outer, inner = searcher.results
    assert ids(searcher.find("a", within=[inner])) == "rock"
    assert ids(searcher.find("a", within=[inner, outer, inner])) == "green rock"
    assert searcher.first == outer
    searcher.descendants = False
    assert ids(searcher.find("", "id", "inner")) == "inner"
    assert searcher.search("a").first is None
    searcher.results = [inner]
    assert ids(searcher.search("ul").results) == "inner"


def test_elements():
    end = Searcher(PAGE).search("p").first
    assert [(child.tag, child.self_closing) for child in end.children] == [
        ("img", True),
        ("b", False),
    ]
    assert end.children[1].outer_html == '<b id="mark" class="name">完</b>'


def test_xml(tmp_path):
    xml = """<?xml version="1.0" encoding="gbk"?><Root xmlns="urn:a" xmlns:dc="urn:dc">
      <param name="甲"><label/></param><dc:by xml:lang="zh"><![CDATA[<乙>]]></dc:by></Root>""".encode(
        "gbk"
    )
    (tmp_path / "a.xml").write_bytes(xml)
    response = XmlResponse("http://a.test", body=xml)
    for searcher in (Searcher.from_file(tmp_path / "a.xml"), Searcher.from_response(response)):
        assert not searcher.find("root")
        (param,) = searcher.find("param", "name", "甲")
        assert (param.self_closing, param.children[0].self_closing) == (False, True)
        assert searcher.find("dc:by", "xml:lang", "zh")[0].text == "<乙>"
        assert searcher.select("Root > dc|by").first.tag == "dc:by"


def test_xml_entities_stay_inside(tmp_path, web):
    (tmp_path / "secret").write_text("hunter2")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    xml = f"""<!DOCTYPE r SYSTEM "{web.url("127.0.0.1")}" [<!ENTITY e0 "ha">{laughs}
      <!ENTITY file SYSTEM "{(tmp_path / "secret").as_uri()}">]><r><a>x&file;</a><b c="&e9;">&e9;</b></r>"""
    shown = str([element.as_dict() for element in Searcher(xml, xml=True).find()])
    assert "'text': 'x&file;'" in shown
    assert "hunter2" not in shown
    assert len(shown) < 10_000
    assert not web.hits


def test_a_feed_with_loose_ampersands():
    feed = Searcher(
        "<r><a>AT&T&nbsp;?a=1&b=2</a><a>Q &amp; A &lt;3 <![CDATA[&amp;]]></a></r>", xml=True
    )
    assert [a.text for a in feed.find("a")] == ["AT&T\xa0?a=1&b=2", "Q & A <3 &amp;"]


def test_empty_harvests_can_be_had():
    plan = Plan(header={"uri": "http://a.test"}, tracks=[take("table")])
    assert [h.nodes for h in run_plan(plan, markup=PAGE, allow_empty=True)] == [[]]


def test_nodes_have_the_classes_that_lxml_gives_them():
    markup = (
        "<form><label>a</label><input><select><option>b</select><textarea></textarea></form>"
        "<!-- c --><p>d"
    )
    ours, theirs = Searcher(markup).root.node, lxml.html.document_fromstring(markup)
    assert list(map(type, ours.iter())) == list(map(type, theirs.iter()))


@pytest.mark.parametrize("rest", ["", "<p>c</p>"])
def test_a_page_without_a_body_tag_has_its_content_in_the_body(rest):
    searcher = Searcher(f"<title>t</title><header>a</header><main>b</main>{rest}")
    found = searcher.select("body > *").results
    assert [element.tag for element in found] == ["header", "main", *(["p"] if rest else [])]

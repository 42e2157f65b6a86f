import json

import pytest

from aggregator.seeker import Plan
from aggregator.seeker.harvest import harvest_page
from aggregator.seeker.source import Source
from aggregator.urls import parse_url

STYLE = "<style>.no, .row #x {display: none} .tab {display: none} .tab.on {display: block}</style>"
ENGLISH = [
    f"Paragraph {n} tells, at some length and with a few commas, how the tea was picked and dried."
    for n in range(4)
]
CHINESE = [
    f"第{n}段：清明前后，山上的茶农天不亮就出门采茶，回来摊晾、杀青，一直忙到深夜。"
    for n in range(3)
]


def values(field, markup, **track):
    tracks = [{"fields": {"x": field}, **(track or {"css": "li"})}]
    plan = Plan(header={"uri": "http://a.test/"}, tracks=tracks)
    source = Source(markup, parse_url(plan.header.uri))
    return [row.fields["x"] for row in harvest_page(plan, source).harvests]


def check(field, expected, head=""):
    assert {row: values(field, f"{head}<li class=row>{row}")[0] for row in expected} == expected


def test_text_is_laid_out_as_in_a_browser():
    expected = {
        "1<br>2 <br> <br>3": "1\n2\n\n3",
        "<div> <p>a</p> <p>b</p></div>c": "a\nb\nc",
        "<b>Py</b>thon <i> 3</i><!-- c -->!": "Python 3!",
        "a \n\t b": "a b",
        "<table><tr><td>1<td><td>3<tr><td>4</table>": "1\t\t3\n4",
        "a<pre>b\n  <i>c  d</i></pre>e  f": "a\nb\n  c  d\ne f",
        "<p style='display:inline'>a</p>b<i style='display:block'>c</i>": "ab\nc",
    }
    check({}, expected)
    check("code", {"<pre><code>a\n  b</code></pre>": "a\n  b"})


def test_what_is_hidden_within_is_left_out():
    expected = {
        "a<p style='DISPLAY: none'>x<b>y</b></p>b": "ab",
        "a<i hidden>x</i><template>y</template><script>z</script>b": "ab",
        "a<i class='k no'>x</i><i id=x>y</i><i class='tab on'>b</i>": "ab",
        "a<i class=no style='display:inline'>b</i>": "ab",
        "a<i class='wow' style='visibility:hidden'>b</i>": "ab",
    }
    check({}, expected, STYLE)


def test_a_hidden_element_can_be_selected():
    check("p", {"<p hidden>a<b>b</b><i hidden>c</i>": "ab", "<p class=no>a": "a"}, STYLE)
    check("script", {"<script>a\n  b</script>": "a\n  b"})


def test_xml_and_attributes_are_as_written():
    assert values({}, '<?xml version="1.0"?><r><li>a  <p hidden="">b</p></li></r>') == ["a  b"]
    check("b::attr(title)", {"<b title='a  b'>": "a  b"})


def test_matches_keep_their_places():
    row = "<b></b><b>x</b><b>3</b>"
    check("b", {row: None})
    check({"css": "b", "list": True}, {row: [None, "x", "3"]})
    check({"css": "b", "list": True, "type": "number"}, {row: [None, None, 3]})
    check({"css": "b", "regex": r"\d"}, {row: None, "<b>x</b><b>3</b>": "3"})
    check({"css": "b", "regex": r"\d", "list": True}, {row: [None, "3"]})
    check({"css": "script", "regex": r"\d"}, {"<script src=a></script><script>a=3</script>": "3"})
    check("text()", {"\n <b>Town</b> Lima": "Lima"})
    data = '[{"x": [null, "", 2]}]'
    assert values({"jmespath": "x", "list": True}, data, jmespath="@") == [[None, None, 2]]


@pytest.mark.parametrize(
    "attributes",
    [
        "src=blank.gif data-src=1.jpg",
        "src=small.jpg data-original=1.jpg",
        "src=1.jpg data-lazy=true srcset='2.jpg 2x'",
        "src='data:image/gif;base64,R0' srcset='a,b.jpg 90w, 1.jpg 800w, c.jpg 200w'",
        "src=x.gif data-srcset='0.jpg, 1.jpg 2x'",
    ],
)
def test_a_lazy_image_gives_its_real_address(attributes):
    check({"css": "img", "type": "url"}, {f"<img {attributes}>": "http://a.test/1.jpg"})


def test_numbers_in_markup():
    expected = {"<i hidden>70</i>27,994": 27994, "12<br>345": 12, "<b>12</b> <b>345</b>": None}
    check({"type": "number"}, expected)
    check({"type": "number"}, {"3,5": 3.5}, "<html lang=de>")


def test_dates_in_markup_and_json():
    expected = {
        "<time datetime='2024-05-01T10:00+08:00'>5月1日</time>": "2024-05-01T10:00:00+08:00",
        "<time datetime=''>May 1, 2024</time>": "2024-05-01",
        "<time datetime=2024-05-01></time><time datetime=2024-05-02></time>": None,
        "2024-05-01<br>12": "2024-05-01",
    }
    check({"type": "date"}, expected)
    data = json.dumps([1714557600, "1714557600000", 0, True, {"day": "2024-05-01"}])
    found = values({"type": "date"}, data, jmespath="@")
    assert found == ["2024-05-01T10:00:00+00:00"] * 2 + [None] * 3


@pytest.mark.parametrize("paragraphs", [ENGLISH, CHINESE])
@pytest.mark.parametrize("selector", [{}, {"css": ".post"}])
@pytest.mark.parametrize("style", ["", "visibility: hidden"])
def test_an_article_is_the_main_text(paragraphs, selector, style):
    body = "".join(f"<p>{text}<i class=no>unseen</i></p>" for text in paragraphs)
    page = f"""{STYLE}<nav><a href=/>Home</a> <a href=/a>About</a></nav>
        <div class=post style="{style}">{body}</div>
        <div class=sidebar><a href=/1>Another post</a></div>
        <div id=comments><p>Thanks for this!</p></div><footer>Copyright</footer>"""
    assert values({"type": "article", **selector}, page, css="html") == ["\n".join(paragraphs)]


def test_an_article_in_json():
    data = json.dumps(["".join(f"<p>{text}</p>" for text in CHINESE), ""])
    assert values({"type": "article"}, data, jmespath="@") == ["\n".join(CHINESE), None]


def test_a_short_article_has_no_menu():
    page = f"<div><a href=/>首页</a><a href=/a>关于</a></div><div><p>{'<p>'.join(CHINESE)}</div>"
    assert values({"type": "article"}, page, css="html") == ["\n".join(CHINESE)]


def test_badges_are_skipped():
    expected = {
        "<h3><span class=badge>Rare</span> Urn <i class=no>x</i></h3>": "Urn",
        "<h3>Urn <span class=label>Sold out</span></h3>": "Urn",
        "<h3 class=ribbon>Sale</h3><h3>Urn</h3>": "Urn",
    }
    check({"css": "h3", "skip": "badges"}, expected, STYLE)


def test_a_bare_word_is_a_badge_only_if_the_row_is_whole_without_it():
    rows = "<li><b>Urn</b><b>Oslo</b><li><b>Hot</b><b>Mug</b><b>Rome</b><li><b>Hot</b><b>Lima</b>"
    assert values({"css": "b", "skip": "badges"}, rows) == ["Urn", "Mug", "Hot"]


@pytest.mark.parametrize(
    "title",
    [
        "<b>New</b> York",
        "<span>New</span> Balance",
        "<span>Hot</span> <span>Sauce</span>",
        "<font class=kw>推荐</font>系统",
        "The <code>new</code> operator",
        "Acme <span>Limited</span>",
        "<span class=prefix>Dr.</span> Who",
        "<span class=label>Blue Note</span> reissues",
        "Flag of <span class=flag>Peru</span>",
        "<span class=name--with-badge>Urn</span> lid",
        "<a href=/sale class=seen>Sale</a>",
        "<span class=badge>Urn</span>",
    ],
)
def test_an_honest_title_is_not_changed(title):
    rows = f"<li><h3>Mug</h3><h3>by Ann</h3><li><h3>{title}</h3><h3>by Bob</h3>"
    assert values({"css": "h3", "skip": "badges"}, rows) == values("h3", rows)


def test_old_prices_are_skipped():
    expected = {
        "<p><s>$9</s> $5</p>": "$5",
        "<p><s>$9</s><i>$</i><b>5</b></p>": "$5",
        "<p><s>$9</s> <b>$5</b> – <b>$7</b></p>": "$5 – $7",
        "<p><s>$9</s> Free</p><b>$4</b>": "Free",
        "<p class=was>$9</p><b>$5</b><p>$1 a cup</p>": "$5",
        "<p><s>$9</s></p>": None,
        "<p><s>$9</s></p><b class=postage>$4</b>": None,
        "<p><s>$9</s></p><b>Shipping $4</b>": None,
    }
    check({"css": "p", "skip": "old_prices"}, expected)


@pytest.mark.parametrize("every", [False, True])
@pytest.mark.parametrize(
    "row",
    [
        "<p>$9</p><small>$2</small>",
        "<p>$9</p><p>$2</p>",
        "<b>$2</b><p>$9</p>",
        "<p><b>$5</b> – <b>$9</b></p>",
        "<p><b>$5</b> <b>$9</b></p>",
        "<p class=before-tax>$9</p><b>$8</b>",
        "<p class=list-price>$9</p>",
        "<p>List price $9</p><b>Shipping $2</b>",
        "<p>Regular price $9, members $7</p>",
        "<p>$9</p><div><s>$3</s> $2</div>",
        "<div>Shipping <s>$3</s> <b>$2</b></div>",
        "<p>Ask us</p>",
    ],
)
def test_an_honest_price_is_not_changed(row, every):
    field = {"css": "p", "list": every}
    assert values(field | {"skip": "old_prices"}, f"<li>{row}") == values(field, f"<li>{row}")

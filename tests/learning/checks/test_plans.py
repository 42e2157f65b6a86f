"""What the check of a plan finds, and what it lets pass."""

import asyncio
import json

import pytest

from aggregator.learning.checks.plans import check, check_page
from aggregator.learning.pages import Page
from aggregator.learning.proposing.proposals import propose
from aggregator.net.network import Network
from aggregator.seeker import parse_plan
from aggregator.urls import parse_url
from tests.support.web import page

URL = "https://shop.test/"
NAMES = ["Kettle", "Teapot", "Mug", "Scale"]


def cards(values, names=NAMES):
    return "".join(
        f'<li class="{("odd", "even")[n % 2]}"><b>{name}</b><i>{value}</i></li>'
        for n, (name, value) in enumerate(zip(names, values, strict=False))
    )


def plan_of(track, url=URL, **header):
    return parse_plan(json.dumps({"header": {"uri": url, **header}, "tracks": [track]}))


def found(body, field="i", css="li", examples=None):
    plan = plan_of({"css": css, "fields": {"name": "b", "value": field}})
    checked = check_page(plan, Page(parse_url(URL), page("Shop", body)), examples)
    return [(one.kind, one.field, one.is_wrong) for one in checked.findings]


NUMBER = {"css": "i", "type": "number"}


@pytest.mark.parametrize(
    ("values", "field", "kind", "is_wrong"),
    [
        (["1", "", "", ""], "i", "mostly_empty", False),
        ("1234", "u", "mostly_empty", True),
        ("1234", "b", "equal_columns", True),
        (NAMES, "i", "equal_columns", False),
        (["2.74%", "14.24%"], {"css": "i", "regex": r"(\d\.\d+%)"}, "values_changed", True),
        (["12", "007"], NUMBER, "values_changed", True),
        (["¥12", "¥89 or ¥59"], NUMBER, "values_changed", False),
        (["12", "10-20"], NUMBER, "values_lost", True),
        (["12", "Sold out"], NUMBER, "values_lost", False),
        (["2024-05-01", "5月1日"], {"css": "i", "type": "date"}, "values_lost", True),
        (["<u>5</u>", "<del><u>9</u></del><u>7</u>"], "u", "struck_out", False),
        (["5", "<del>9</del> 7"], "i", "struck_out", False),
        (['<img src="wait.gif">'] * 3, {"css": "img", "type": "url"}, "same_value", False),
    ],
)
def test_a_faulty_column(values, field, kind, is_wrong):
    assert found(cards(values), field) == [(kind, "value", is_wrong)]


def test_a_sound_plan_has_no_findings():
    body = f'<ul><li class="head">Goods</li>{cards(["¥1,299.50", "¥8", "-", "3.456,50 €"])}</ul>'
    examples = {"name": " kettle", "value": "¥1,299.50"}
    assert found(body, NUMBER, "li.odd, li.even", examples) == []


def test_rows():
    assert found(cards("1234"), css="li.odd") == [("rows_left_out", None, True)]
    assert found(cards("1234"), css="li + li") == [("rows_left_out", None, False)]
    assert found(cards("1234"), css="p") == [("no_rows", None, True)]
    assert found(cards("1")) == [("one_row", None, False)]
    assert found(cards("12") + '<a href="?p=2">2</a>') == [("no_pager", None, False)]


def test_one_row_must_give_back_the_examples():
    body = cards(["red", "dark blue"])
    [(kind, _, is_wrong)] = found(body, examples={"name": "Teapot", "value": "red"})
    assert (kind, is_wrong) == ("example_differs", True)
    assert found(body, examples={"value": "blue"}) == [("example_differs", "value", False)]


def test_examples_may_be_a_list_or_the_badge_of_another_row():
    tags = cards(["<u>red</u><u>tin</u>", "<u>blue</u>"])
    field = {"css": "u", "list": True}
    assert found(tags, field, examples={"value": "red, tin"}) == []
    assert found(tags, field, examples={"value": "blue,"}) == []
    assert found(tags, field, examples={"value": "red,blue"})[0][2]
    badges = cards(["", "Sold out", "New"])
    assert found(badges, examples={"name": "Kettle", "value": "Sold out"}) == []
    assert found(badges, examples={"name": "Kettle", "value": "Used"})[0][2]


def listing(number, pager=None):
    if pager is None:
        pager = "".join(f'<a href="/{n}">{n}</a>' for n in (1, 2, 3, 4) if n != number)
        pager += f'<a class="next" href="/{number + 1}">Next</a>'
    return page("Shop", cards("xy", [f"Kettle {number}", f"Mug {number}"]) + f"<p>{pager}</p>")


@pytest.mark.parametrize(
    ("second", "is_sound"),
    [(listing(2), True), (listing(1), False), (listing(2, ""), False), (page("Shop"), False)],
    ids=["sound", "the same rows", "no way on", "no rows"],
)
def test_the_pager_is_tried(web, second, is_sound):
    web.add("127.0.0.1", {"/1": listing(1), "/2": second, "/3": listing(3)})
    url = web.url("127.0.0.1", "/1")
    follow = {"link": "a", "fields": {"more": "p"}}
    plan = plan_of({"css": "li", "fields": {"name": "b"}, "follow": follow}, url, next="a.next")
    checked = asyncio.run(check(plan, Page(parse_url(url), listing(1)), Network()))
    assert [one.kind.split("_")[0] for one in checked.findings] == ([] if is_sound else ["pager"])
    assert (checked.is_wrong, checked.pages == 3) == (not is_sound, is_sound)
    assert not web.asked(path="/4")


def test_a_pattern_that_chooses_among_matches_loses_nothing():
    body = cards(["<u>1 May</u><u>Updated 2 May</u>"] * 2 + ["<u>3 May</u>"])
    assert found(body, {"css": "u", "regex": "Updated (.+)"}) == []


def test_a_row_that_is_built_otherwise_is_known_by_its_link():
    body = cards([f'<a href="/goods/{n}">see</a>' for n in range(3)])
    link, other = {"css": "a", "type": "url"}, '<h1><a href="/goods/9">Urn</a></h1>'
    assert found(other + body, link) == [("rows_left_out", None, False)]
    assert found(f"{body}<aside>{other}</aside>", link) == []


def test_counting_cells_below_a_merged_one():
    body = "<table><tr><td rowspan=2>Peru<td><b>Lima</b><tr><td><b>Cusco</b></table>"
    assert found(body, "td:nth-of-type(2)", "tr") == [("columns_shift", "value", True)]


@pytest.mark.parametrize(
    ("row", "kinds"),
    [
        ("<h3>{}</h3><p>Since 1990 I have been fond of the {}.</p>", ["no_list"]),
        ('<img src="/{}.png"><a href="https://elsewhere.test/me">My {}</a>', ["no_list"]),
        ('<h3><a href="/{}">On the {}</a></h3>', []),
        ("<h3>{}</h3><p>The best {}</p><b>¥12</b>", []),
    ],
)
def test_a_proposal_of_a_few_rows_must_look_like_a_list(row, kinds):
    rows = "".join(f'<div class="part">{row.format(name, name)}</div>' for name in NAMES[:3])
    given = Page(parse_url(URL), page("Ann", f"<h2>About me</h2><div>{rows}</div>"))
    checked = check_page(parse_plan(json.dumps(propose(given)[0].draft)), given, is_proposed=True)
    assert [finding.kind for finding in checked.findings] == kinds

import json

import pytest

from aggregator.learning.fields.picks import Pick
from aggregator.learning.pages import Page, html_root
from aggregator.learning.tables.tracks import column_field, listed_fields, table_track, table_tracks
from aggregator.seeker import load_plan
from aggregator.seeker.harvest import harvest_page
from aggregator.urls import parse_url

SITE = "https://club.example"


class Sheet:
    def __init__(self, markup):
        self.page = Page(parse_url(f"{SITE}/"), f"<html><body>{markup}")
        self.root = html_root(self.page.source())

    def pick(self, text, attribute="", part=""):
        [node, *_] = self.root.xpath("//*[text()[normalize-space()=$t] or @alt=$t]", t=text)
        return Pick(node, attribute, part)

    def track(self, **picks):
        return table_track({k: self.pick(v) if isinstance(v, str) else v for k, v in picks.items()})

    def rows(self, track):
        plan = load_plan(json.dumps({"header": {"uri": SITE}, "tracks": [track]}))
        return [row.fields for row in harvest_page(plan, self.page.source()).harvests]

    def values(self, **picks):
        return [tuple(row.values()) for row in self.rows(self.track(**picks))]

    def proposed(self):
        return [self.rows(one.track) for one in table_tracks(self.root)]


HEAD = "<tr><th>Tree<th>Bark"
BODY = "<tr><td>Ash<td>grey<tr><td>Birch<td>white<tr><td>Cedar<td>red"
ASH, REST = "<tr><td>Ash<td>grey", "<tr><td>Birch<td>white<tr><td>Cedar<td>red"
OTHER = "<table><tr><th>Bird<th>Song<tr><td>Owl<td>hoot</table>"
TREES = [("Ash", "grey"), ("Birch", "white"), ("Cedar", "red")]
PAGES = {
    "no header": f"<table>{BODY}</table>",
    "plain headings, known by the fields' names": f"<table><tr><td>Tree<td>Bark{BODY}</table>",
    "plain headings, known by their words": f"<table><tr><td>Name<td>Notes{BODY}</table>",
    "plain headings, known by their colour": f"<table><tr bgcolor=tan><td>A<td>B{BODY}</table>",
    "a first line that is only first": f"<table><tr class=first><td>Ash<td>grey{REST}</table>",
    "a repeated header and a total": f"<table>{HEAD}{ASH}{HEAD}{REST}<tfoot><tr><td>All<td>3",
    "a subheading and a pager": f"<table>{HEAD}<tr><th colspan=2>A-C{BODY}<tr><td colspan=2>Next",
    "other headings at the foot": f"<table>{HEAD}{BODY}<tr><th>Name<th>Colour</table>",
    "totals among the lines": f"<table>{HEAD}{ASH}<tr><td>小 计<td>1{REST}<tr><td>Grand total<td>3",
    "a wiki's footer": f"<table>{HEAD}{BODY}<tr class=sortbottom><td>World<td>3",
    "other tables": f"{OTHER}<table>{HEAD}{BODY}</table>{OTHER}",
    "a list in two tables": f"<table>{HEAD}{ASH}</table>{OTHER}<table>{HEAD}{REST}</table>",
    "a header in a table of its own": f"{OTHER}<table>{HEAD}</table><table>{BODY}</table>",
    "a frozen copy": f"<table>{HEAD}{BODY}</table>" * 2,
    "within a layout": f"<table><tr><td>Menu<td><table>{HEAD}{BODY}</table><tr><td>a<td>b</table>",
    "sometimes a link": f"<table>{HEAD}{BODY}".replace("Birch", "<a href=/b>Birch</a>"),
    "sometimes a link, with a note": f"<table>{HEAD}{BODY}".replace(
        "Birch", "<a href=/b>Birch</a><sup>[1]</sup>"
    ),
}


@pytest.mark.parametrize("markup", PAGES.values(), ids=PAGES)
def test_a_table_is_learnt_from_one_line(markup):
    assert Sheet(markup).values(tree="Birch", bark="white") == TREES


@pytest.mark.parametrize("markup", [PAGES["other tables"], PAGES["a header in a table of its own"]])
def test_a_heading_means_its_column(markup):
    assert Sheet(markup).values(a="Tree", b="red") == TREES


def test_a_table_is_found_again_where_others_have_moved_it():
    track = Sheet(PAGES["other tables"]).track(tree="Ash")
    assert Sheet(PAGES["a list in two tables"]).rows(track) == [{"tree": one} for one, _ in TREES]


def test_a_typed_value_shows_that_the_first_line_is_data():
    sheet = Sheet("<table><tr><td>Ash<td>felled<tr><td>Birch<td>12<tr><td>Cedar<td>30")
    track = table_track({"tree": sheet.pick("Ash")}, are_values=True)
    assert sheet.rows(track) == [{"tree": tree} for tree, _ in TREES]


def test_fields_with_one_value_go_by_their_names_and_then_in_order():
    sheet = Sheet("<table><tr><th>Opened<th>Closed<th>Seen<tr><td>1<td>1<td>1<tr><td>2<td>3<td>4")
    assert sheet.values(a="1", b="1", c="1")[1] == ("2", "3", "4")
    assert sheet.values(seen="1", opened="1")[1] == ("4", "2")


@pytest.mark.parametrize(("figure", "last"), [("1,200", "Bolt"), ("450", "Total")])
def test_total_is_a_name_unless_it_adds_up(figure, last):
    lines = f"<tr><td>Acme<td>900<tr><td>Bolt<td>300<tr><td>Total<td>{figure}"
    assert Sheet(f"<table><tr><th>Firm<th>Staff{lines}").values(firm="Acme")[-1] == (last,)


def test_parts_of_a_cell():
    sheet = Sheet(
        "<table><tr><th>Tree<th>Share<th>Height"
        "<tr><td><img src=/a.png alt=A><a href=/a>Ash</a> <i>old</i>"
        "<td><span class=key>7001</span>2.74%<td>up to 30 m"
        "<tr><td><a href=/b>Birch</a><td><span class=key>7002</span>14.24%<td>up to 9 m"
    )
    assert sheet.values(
        tree="Ash",
        note="old",
        link=sheet.pick("Ash", "href"),
        image=sheet.pick("A", "src"),
        share=sheet.pick("2.74%", part="2.74%"),
        height=sheet.pick("up to 30 m", part="30"),
    ) == [
        ("Ash", "old", f"{SITE}/a", f"{SITE}/a.png", "2.74%", "30"),
        ("Birch", None, f"{SITE}/b", None, "14.24%", "9"),
    ]


LAYOUTS = {
    "so marked": f"<table role=presentation>{BODY}",
    "a page's frame": "<table><tr><td>Logo<td>Search<tr><td>Ash<td><h2>News</h2>grey",
    "a grid": "<table><tr><td><a href=/a>Ash</a><td><a href=/b>grey</a>"
    "<tr><td><a href=/c>Cedar</a><td><a href=/d>Elm</a>",
    "one column": "<table><tr><td><b>Ash</b> grey<tr><td><b>Birch</b> white",
    "two lines for each record": "<table>" + "<tr><td>1<td>Ash<td>x<tr><td colspan=2><td>grey" * 3,
    "code": f"<pre><code><table>{BODY}</table></code></pre>",
}


@pytest.mark.parametrize("markup", LAYOUTS.values(), ids=LAYOUTS)
def test_a_layout_is_not_data(markup):
    sheet = Sheet(markup)
    assert sheet.track(tree="Ash", bark="grey") is None
    assert sheet.proposed() == []


def test_values_one_below_another_are_one_record():
    sheet = Sheet("<table><tr><th>Tree<td>Ash<tr><th>Bark<td>grey")
    assert sheet.track(tree="Ash", bark="grey") is None


def test_a_proposal_names_and_types_the_columns():
    days = "".join("<tr>" * (day % 7 == 0) + f"<td>{day + 1}" for day in range(30))
    sheet = Sheet(
        f"<table><tr>{'<th>Day' * 7}{days}</table>"
        "<table><caption>Stock</caption><tr><th><th>Photo<th>Tree<th>Code<th>Price<th>Sown"
        "<tr><td><input type=checkbox><td><img data-src=/a.png src=/blank.gif>"
        "<td><img src=/dot.gif><a href=/a>Ash</a><td>007<td>¥1,200<td>2024年5月1日"
        "<tr><td><input type=checkbox><td><img data-src=/b.png src=/blank.gif>"
        "<td><img src=/dot.gif>Birch<td>120<td>¥80<td>"
    )
    assert [one.label for one in table_tracks(sheet.root)] == ["Stock"]
    [[ash, birch]] = sheet.proposed()
    assert list(ash) == ["Photo", "Tree", "Tree link", "Code", "Price", "Sown"]
    assert list(ash.values()) == [f"{SITE}/a.png", "Ash", f"{SITE}/a", "007", 1200, "2024-05-01"]
    assert list(birch.values()) == [f"{SITE}/b.png", "Birch", None, "120", 80, None]


def test_a_column_is_added_to_a_track_that_takes_them_all():
    sheet = Sheet(PAGES["sometimes a link"] + "</table><p>Elsewhere")
    track = {"table": "table", "fields": {"Bark": {"regex": "^."}, "line": "td"}}
    name, field = column_field(track, sheet.pick("Birch", "href"))
    longer = track | {"fields": listed_fields(track, sheet.root) | {name: field}}
    links = [None, f"{SITE}/b", None]
    assert sheet.rows(longer) == [
        row | {"Tree link": link} for row, link in zip(sheet.rows(track), links, strict=True)
    ]
    assert column_field(track, sheet.pick("Elsewhere")) is None

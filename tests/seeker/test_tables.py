import json
import random

import pytest

from aggregator.errors import CrawlError, InputError
from aggregator.seeker import load_plan
from aggregator.seeker.explain import explain
from aggregator.seeker.harvest import harvest_page
from aggregator.seeker.source import Source
from aggregator.urls import parse_url

URL = "https://club.example/list"


def harvest(markup, **track):
    plan = load_plan(json.dumps({"header": {"uri": URL}, "tracks": [{"table": "table"} | track]}))
    return harvest_page(plan, Source(markup, parse_url(URL)))


def rows(markup, **track):
    return [row.fields for row in harvest(f"<table>{markup}</table>", **track).harvests]


AB = "<tr><th>A<th>B"
XY = {"A": "x", "B": "y"}
TABLES = {
    "header rows are joined": (
        "<tr><th rowspan=2>Town<th colspan=2>Heat<tr><th>min<th>max<tr><td>Ash<td>1<td>2",
        [{"Town": "Ash", "Heat min": "1", "Heat max": "2"}],
    ),
    "a title": (f"<tr><td colspan=9>Prices{AB}<tr><td>x<td>y", [XY]),
    "a heading in the body": (
        f"{AB}<tr><th colspan=2>N<tr><td>x<td>y",
        [{"A": "N", "B": "N"}, XY],
    ),
    "a span to the section's end": (
        f"<thead>{AB}<tbody><tr><td rowspan=0>x<td>y<tr><td>y<tbody><tr><td>z",
        [XY, XY, {"A": "z", "B": None}],
    ),
    "huge spans": (
        f"{AB}<tr><td rowspan={'9' * 5000}>x<td colspan=99999>y<tr>",
        [XY, XY | {"B": None}],
    ),
    "bad spans": (f"{AB}<tr><td colspan=0 rowspan=-1>x<td colspan=two>y", [XY]),
    "a nested table": (f"{AB}<tr><td><table><tr><td>x</table><td>y", [XY]),
    "bold cells": ("<tr><td><b>A</b><td><b>B</b><tr><td>x<td>y", [XY]),
    "plain cells over numbers": ("<tr><td>A<td>B<tr><td>x<td>5", [{"A": "x", "B": "5"}]),
    "a gap among the numbers": (
        "<tr><td>A<td>B<tr><td>x<td>5<tr><td>y<td>—",
        [{"A": "x", "B": "5"}, {"A": "y", "B": "—"}],
    ),
    "a gap is no heading": (
        "<tr><td>x<td>面议<tr><td>y<td>5",
        [{"1": "x", "2": "面议"}, {"1": "y", "2": "5"}],
    ),
    "a yearbook": (
        "<tr><td colspan=3><td>单位：吨<tr><td>地　区<td>2021<td>2022<td>2023年"
        "<tr><td>x<td>1<td>2<td>3",
        [{"地区": "x", "2021": "1", "2022": "2", "2023年": "3"}],
    ),
    "a plain corner": ("<tr><td>N<th>A<th>B<tr><th>n<td>x<td>y", [{"N": "n"} | XY]),
    "a line of filters": (
        f"<thead>{AB}<tr><td><input><td><select><option>All</select></thead><tr><td>x<td>y",
        [XY],
    ),
    "no header": ("<tr><td>x<td>4<tr><td>y<td>5", [{"1": "x", "2": "4"}, {"1": "y", "2": "5"}]),
    "names at the side": (
        "<tr><th>Name<td>Ash<tr><th>Age<td>5",
        [{"1": "Name", "2": "Ash"}, {"1": "Age", "2": "5"}],
    ),
    "empty and repeated names": (
        "<tr><td><th>A<th>A<th>A 2<tr><th>w<td>x<td>y<td>z<td>more",
        [{"1": "w", "A": "x", "A 3": "y", "A 2": "z", "5": "more"}],
    ),
    "a repeated header": (f"{AB}<tr><td>x<td>y{AB}<tr><td> <td><tr><td>x<td>y", [XY, XY]),
    "a footer comes last": (
        f"<thead>{AB}<tfoot><tr><td>all<td>2<tbody><tr><td>x<td>y",
        [XY, {"A": "all", "B": "2"}],
    ),
    "hidden cells": (
        f"{AB}<tr><td style='display: none'>7<td>x<i hidden>!</i><td>y<tr hidden><td>z",
        [XY],
    ),
    "rows in a form": (f"<form>{AB}<tr><td>x<td>y</tr></form>", [XY]),
    "a thead without a row": ("<thead><th>A<th>B</thead><tr><td>x<td>y", [XY]),
    "two tables": (f"{AB}<tr><td>x<td>y</table><table><tr><th>C<tr><td>z", [XY, {"C": "z"}]),
    "a header in its own table": (f"{AB}</table><table><tr><td>x<td>y", [XY]),
    "only a header": (AB, []),
}


@pytest.mark.parametrize(("markup", "expected"), TABLES.values(), ids=TABLES)
def test_a_row_for_each_line(markup, expected):
    assert [list(row.items()) for row in rows(markup)] == [list(row.items()) for row in expected]


def test_a_field_that_names_a_plain_cell_makes_its_line_the_header():
    assert rows("<tr><td>A<td>B<tr><td>x<td>y", fields={"A": {}}) == [XY]


def test_fields_and_follow_see_the_line_with_its_spans():
    page = harvest(
        f"<table>{AB}<tr><td rowspan=2><a href=/n>N</a><td>1,200<tr><td><a href=/5>5</a></table>",
        fields={"B": {"type": "number"}, "link": {"xpath": "//a", "type": "url"}, "C": {}},
        follow={"link": "td:nth-child(2) a", "fields": {"A": "h1"}},
        record="towns",
    )
    same = {"A 2": "N", "link": "https://club.example/n", "C": None, "A": None}
    assert [row.fields for row in page.harvests] == [same | {"B": 1200}, same | {"B": 5}]
    assert [(row.record, url.path) for row, url, _ in page.to_follow] == [("towns", "/5")]


@pytest.mark.parametrize(
    "markup", ["<tr><td rowspan=0 colspan=1000>x" + "<tr>" * 2001, "<tr>" + "<td>x" * 1001]
)
def test_a_table_over_the_limits_fails(markup):
    with pytest.raises(CrawlError, match="a table has over"):
        rows(markup)


def test_a_table_without_lines_is_explained():
    markup = f"<table>{AB}</table>"
    assert "below its header" in explain(harvest(markup), Source(markup, parse_url(URL)))[0]


@pytest.mark.parametrize(
    "track", [{"css": "p"}, {"prefix": "p"}, {"parse": "html"}, {"table": ">"}, {"table": ""}]
)
def test_what_a_table_cannot_go_with(track):
    with pytest.raises(InputError, match=r"tracks\[0\]"):
        harvest("", **track)


def test_any_tiling_is_read_back():
    chance = random.Random(16)
    for _ in range(200):
        height, width = chance.randint(1, 6), chance.randint(1, 6)
        grid = [[None] * width for _ in range(height)]
        markup = "<thead><tr>" + "".join(f"<th>h{x}" for x in range(width)) + "<tbody>"
        for y, line in enumerate(grid):
            markup += "<tr>"
            for x in range(width):
                if line[x] is None:
                    free = next((n for n, one in enumerate(line[x:]) if one), width - x)
                    across, down = chance.randint(1, free), chance.randint(1, height - y)
                    for below in grid[y : y + down]:
                        below[x : x + across] = [f"{y}.{x}"] * across
                    span = chance.choice([down, 0, 99]) if y + down == height else down
                    markup += f"<td colspan={across} rowspan={span}>{y}.{x}"
        assert [list(row.values()) for row in rows(markup)] == grid, markup


def test_fields_choose_and_rename_columns():
    markup = "<tr><th>A<th>B<th>C<tr><td rowspan=2>x<td>y<td><a href=/1>1</a><tr><td>z<td>2"
    fields = {"n": {"column": "C", "type": "number"}, "first": {"column": 1}, "B": {}}
    fields |= {"link": {"column": 3, "css": "a", "type": "url"}, "gone": {"column": "D"}}
    assert [list(row.values()) for row in rows(markup, fields=fields)] == [
        [1, "x", "y", "https://club.example/1", None],
        [2, "x", "z", None, None],
    ]
    assert rows(markup, fields={"gone": {"column": "D"}}) == []


def test_columns_by_number_alone_mean_that_no_header_is_guessed():
    found = rows("<tr><td>A<td>B<tr><td>x<td>5", fields={"b": {"column": 2}})
    assert found == [{"b": "B"}, {"b": "5"}]


@pytest.mark.parametrize("fields", [{}, {"a": {"column": "A"}}])
@pytest.mark.parametrize("column", ["B", 2])
def test_a_link_is_followed_from_its_column(fields, column):
    markup = f"<table>{AB}<tr><td><a href=/a>x</a><td><a href=/b>y</a><tr><td><a href=/c>z</a>"
    follow = {"link": {"column": column, "css": "a"}, "fields": {"title": "h1"}}
    page = harvest(markup, fields=fields, follow=follow)
    assert [url.path for _, url, _ in page.to_follow] == ["/b"]


@pytest.mark.parametrize(
    ("track", "message"),
    [
        *(({"fields": {"a": {"column": bad}}}, "number from 1") for bad in (0, True, " ", 1.5, [])),
        ({"table": None, "css": "tr", "fields": {"a": {"column": 1}}}, "a track with table"),
        ({"follow": {"link": "a", "fields": {"a": {"column": 1}}}}, "a track with table"),
    ],
)
def test_a_bad_column_is_refused(track, message):
    with pytest.raises(InputError, match=message):
        harvest("", **track)

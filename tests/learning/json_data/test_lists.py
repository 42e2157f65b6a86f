"""Plans for JSON and for a script's state, with no network."""

import json

import pytest

from aggregator.errors import InputError
from aggregator.learning.exploring import explore_page
from aggregator.learning.json_data.lists import json_field
from aggregator.learning.pages import Page, rows_on
from aggregator.learning.scripted.replaying import plan_headers_for
from aggregator.net.messages import Query
from aggregator.seeker import parse_plan
from aggregator.urls import parse_url

URL = parse_url("https://shop.test/books")
BOOKS = [
    {"id": n, "title": title, "by": {"name": author}}
    for n, (title, author) in enumerate([("围城", "钱锺书"), ("边城", "沈从文"), ("活着", "余华")])
]
ROWS = [{"id": one["id"], "title": one["title"], "by_name": one["by"]["name"]} for one in BOOKS]


def learnt(text, **values):
    page = Page(URL, text if isinstance(text, str) else json.dumps(text))
    best = explore_page(page, values).proposals[0]
    return rows_on(page, parse_plan(json.dumps(best.draft)))


@pytest.mark.parametrize(
    "text",
    [
        BOOKS,
        {"menu": [{"name": f"栏目{n}"} for n in range(6)], "data": {"书 单": BOOKS}},
        {"edges": [{"node": book | {"__typename": "Book"}} for book in BOOKS]},
        {"byId": {f"b{book['id']}": book for book in BOOKS}},
        {"shelves": [{"books": BOOKS[:2]}, {"books": BOOKS[2:]}]},
        f"jQuery1_2({json.dumps({'list': BOOKS})});",
        f'<div></div><script id="__NEXT_DATA__">{json.dumps({"props": {"books": BOOKS}})}</script>',
        f"<script>a = {{}}</script><script>sizes = [1, 2]; books = {json.dumps(BOOKS)}</script>",
        f"<div data-page='{json.dumps({'books': BOOKS})}'></div>",
    ],
)
def test_the_main_list_is_found_wherever_it_stands(text):
    assert learnt(text) == ROWS
    assert learnt(text, who="沈从文", what="边城") == [
        {"who": row["by_name"], "what": row["title"]} for row in ROWS
    ]


def test_columns_get_types_and_none_is_lost_for_an_empty_first_row():
    first = {"url": "/b/1", "created_at": 1714521600, "isbn": "0012", "note": None, "tags": []}
    second = first | {
        "url": "/b/2",
        "note": "新",
        "tags": [{"id": 1, "name": "甲"}, {"name": "乙"}],
    }
    assert learnt([first, second])[1] == {
        "url": "https://shop.test/b/2",
        "created_at": "2024-05-01T00:00:00+00:00",
        "isbn": "0012",
        "note": "新",
        "tags": ["甲", "乙"],
    }


def test_rows_that_are_arrays():
    assert learnt({"data": [["甲", 1], ["乙", 2]]})[1] == {"column_1": "乙", "column_2": 2}


def test_values_as_a_page_would_show_them_and_one_value_for_two_fields():
    rows = [{"updated": "x1", "closed": "x1", "cost": 1299.5}, {"updated": "u", "closed": "c"}]
    found = learnt(rows, closed="x1", updated="x1", price="¥1,299.50")
    assert found[1] == {"closed": "c", "updated": "u", "price": None}


def test_values_that_no_row_has():
    with pytest.raises(InputError, match=r"who: '沈丛文' .* nearest is '沈从文'"):
        learnt(BOOKS, who="沈丛文")
    with pytest.raises(InputError, match="no one row"):
        learnt({"books": BOOKS}, who="沈从文", what="活着")


def test_a_clicked_value():
    data = {"total": 3, "books": BOOKS}
    assert json_field(data, ["books", 1, "by", "name"]) == ("books", "by_name", "by.name")
    assert json_field(data, ["books", 1, "id"], "books[*]") == ("books", "id", "id")
    with pytest.raises(InputError, match="not in the same list"):
        json_field(data, ["total"], "books")


def test_no_secret_of_a_request_reaches_a_header():
    url = parse_url("https://shop.test/api?page=1&token=abc&v=9f86d081884c7d659a2f&u=visitor7&_=1714521600000")  # fmt: skip
    body = {"q": "${password}", "auth": {"user": "ann"}, "in": {"csrf": "x", "size": 5}}
    sent = {"Cookie": "who=visitor7", "Authorization": "Bearer x", "X-Requested-With": "XHR"}
    query = Query(url, "POST", sent, json.dumps(body).encode())
    plain = {
        "uri": "https://shop.test/api?page=1",
        "json": {"q": "$${password}", "in": {"size": 5}},
    }
    usual = {"Referer": "https://shop.test/", "X-Requested-With": "XHR"}
    assert list(plan_headers_for(query, URL, {"visitor7"})) == [plain, plain | {"headers": usual}]
    assert not parse_plan(json.dumps({"header": plain})).variables
    in_path = Query(parse_url("https://shop.test/9f86d081884c7d659a2f/books.json"))
    assert not list(plan_headers_for(in_path, URL, set()))

"""Edits of a plan, made with no server."""

import pytest

from aggregator.learning.editing import click_edits, field_edits, keywords, pager_edits
from aggregator.learning.editing.errors import BuilderError
from aggregator.learning.editing.outline import has_comments, levels_of
from aggregator.learning.pages import Page
from aggregator.seeker.model import Plan
from aggregator.urls import parse_url

URL = "http://a.test/"
LIST = "<ul>" + "".join(f"<li><b>N{n}</b><i>R{n}</i></li>" for n in range(3)) + "</ul>"


def page_of(markup):
    page = Page(parse_url(URL), markup)
    return page, page.source()


@pytest.mark.parametrize(
    ("header", "label", "values", "filled"),
    [
        ({"uri": f"{URL}list_12.html"}, "/list_12.html", {"from": 12, "to": 20}, "list_{k}.html"),
        ({"uri": f"{URL}s-tea-new/"}, "/s-tea-new", ["tea", "pot"], "s-{k}-new/"),
        ({"uri": f"{URL}?a=1&q=%B2%E8#x", "encoding": "gbk"}, "q", ["茶"], "?a=1&q={k}#x"),
        ({"uri": URL, "params": [{"Key": "q", "Value": "tea"}]}, "q", ["tea"], "'Value': '{k}'"),
        ({"uri": URL, "params": {"q": "tea"}, "method": "post"}, "q", ["tea"], "'q': '{k}'"),
        ({"uri": URL, "json": {"of": {"year": 2020}}}, "of.year", [2020], "'year': '{k}'"),
    ],
)
def test_a_keyword_fills_its_slot_and_gives_it_back(header, label, values, filled):
    draft, before = {"header": header}, repr(header)
    (slot,) = (slot for slot in keywords.slots_of(draft) if slot.label == label)
    keywords.set_keywords(draft, "k", values, slot.key)
    assert filled in repr(header)
    assert Plan.model_validate(draft).header.each
    keywords.drop_keywords(draft, "k")
    assert repr(header) == before


def test_no_keyword_fills_a_secret_or_a_page_number_and_none_becomes_a_secret():
    header = {"uri": URL + "?t=${token}&p=1", "params": {"q": "a"}, "pageParam": "p"}
    draft = {"header": header}
    (slot,) = keywords.slots_of(draft)
    keywords.set_keywords(draft, "k", ["${password}"], slot.key)
    keywords.drop_keywords(draft, "k")
    assert Plan.model_validate(draft).variables == {"token"}


def test_loading_more_or_scrolling_takes_the_place_of_numbered_pages():
    page, source = page_of(f'{LIST}<div class="more">More</div>')
    header = {"uri": URL + "{page}.html", "page_param": "page", "maxPages": 9}
    (level,) = levels_of({"header": header, "tracks": [{"css": "li", "fields": {"n": "b"}}]})
    more = source.root.node.find(".//div")
    pager_edits.set_pager(
        level, pager_edits.clicked_pager(level, page, source, more, is_link=False)
    )
    assert source.root.node.cssselect(header.pop("next")["click"]) == [more]
    assert header == {"uri": f"{URL}1.html", "maxPages": 9}


def test_the_rows_of_a_deeper_level_take_no_name_that_is_in_use():
    follow = {"link": "a", "fields": {}}
    tracks = [{"css": "li", "fields": {"title": "b"}, "follow": follow}]
    draft = {"header": {"uri": URL}, "tracks": tracks}
    click_edits.set_rows(draft, 1, [{"css": "p", "fields": {"title": "i"}}])
    assert follow["tracks"] == [{"css": "p", "fields": {"title_2": "i"}}]


def test_a_lone_record_grows_to_take_in_a_further_value():
    _, source = page_of("<main><div><h1>Tea</h1></div><section><p>Green</p></section></main>")
    draft = {"header": {"uri": URL}}
    for tag in ("h1", "p"):
        click_edits.add_field(draft, [source], 0, source.root.node.find(f".//{tag}"), name=tag)
    (row,) = levels_of(draft)[0].harvest(source).harvests
    assert row.fields == {"h1": "Tea", "p": "Green"}


def test_a_key_that_loses_a_field_goes_whole():
    tracks = [{"css": "li", "fields": {"a": "b", "c": "i"}}]
    draft = {"header": {"uri": URL}, "tracks": tracks, "key": ["a", "c"]}
    field_edits.rename(draft, [], "a", "b")
    assert draft["key"] == ["b", "c"]
    field_edits.remove(draft, [], "c")
    assert "key" not in draft


def test_removing_a_column_never_brings_the_whole_table_back():
    fields = {"a": {"column": 1}, "link": "a"}
    draft = {"header": {"uri": URL}, "tracks": [{"table": "table", "fields": fields}]}
    with pytest.raises(BuilderError, match="a is the table's last column"):
        field_edits.remove(draft, [], "a")


def test_an_address_is_no_comment():
    assert not has_comments('{"uri": "http://a.test/\\"/*"}')
    assert has_comments("{'a': 1} /* b */")

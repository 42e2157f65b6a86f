"""Finding and reading the author's page of tags."""

import asyncio

import pytest

from aggregator.crawl.links import Page
from aggregator.crawl.tag_page import read_tag_page
from aggregator.text.markup import parse_html
from aggregator.text.tag_cloud import uses
from aggregator.urls import parse_url
from tests.support.web import page

NAMES = [f"topic{letter}" for letter in "abcdefghijklmnop"]
MOST_USED_FIRST = NAMES[::-1]
WAYS = {
    "count inside": lambda tag, n: f'<a href="/tags/{tag}/">{tag}<sup>{n}</sup></a>',
    "count beside": lambda tag, n: f'<li><a href="/tags/{tag}/">{tag}</a> <span>({n})</span>',
    "font size": lambda tag, n: f'<a href="/tags/{tag}/" style="font-size: {n}.5px">{tag}</a> ',
    "posts under each": lambda tag, n: f"<h2>{tag}</h2><ul>{'<li><a href=/a>A post</a>' * n}</ul>",
}


def cloud(way):
    return "".join(WAYS[way](tag, n) for n, tag in enumerate(NAMES, 1))


def read(home, **pages):
    """The tags, and the paths that were asked for."""
    asked = []

    async def try_page(url):
        asked.append(url.path)
        body = pages.get(url.path.strip("/"))
        return body and Page(url, parse_html(page("Tags | Mine", body)))

    first = Page(parse_url("http://a.test/"), parse_html(page("Mine", home)))
    passages = asyncio.run(read_tag_page(first, [], try_page))
    return [uses(tag)[0] for _, text in passages for tag in text.split("\n")], asked


@pytest.mark.parametrize("way", WAYS)
def test_the_most_used_come_first(way):
    hidden = '<a hidden href="/tags/casino/" style="font-size:99px">casino (99)</a>'
    menu = '<a href="/categories/">Categories</a> <a href="/tags/">Tags</a>'
    assert read(menu, tags=cloud(way) + hidden) == (MOST_USED_FIRST, ["/tags/"])


def test_a_whole_cloud_at_home_costs_no_request():
    assert read('<a href="/tags/">Tags</a>' + cloud("font size")) == (MOST_USED_FIRST, [])


@pytest.mark.parametrize(
    ("home", "asked"),
    [
        ('<a href="/blog/tags/one/">one</a>', ["/blog/tags/"]),
        ('<a href="/cloud.html">标签</a>', ["/cloud.html"]),
        ('<a href="/categories">x</a>', ["/categories"]),
        ('<a href="/tag/one/">one</a> <a href="http://b.test/tags/">Tags</a>', []),
    ],
)
def test_where_it_is_looked_for(home, asked):
    assert read(home) == ([], asked)

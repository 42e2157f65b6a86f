import pickle

import pytest

from aggregator.crawl.kind import kind_of
from aggregator.crawl.links import to_page
from aggregator.net.messages import Reply
from aggregator.urls import parse_url

POSTS = "".join(
    f'<li><a href="/posts/{n}/">Brewing tea, part {n}</a> <time>2020-05-0{n}</time></li>'
    for n in range(1, 5)
)
CLOUD = "".join(
    f'<a href="/tags/{name}/">{name} ({n})</a>'
    for n, name in enumerate(
        """
    oolong sencha matcha assam puer rooibos chai mate""".split(),
        1,
    )
)
ARCHIVES = '<a href="/archives/">Archives</a>'
MENU = f'{ARCHIVES} <a href="/tags/">Tags</a>'


def reply(title, menu="", path="/", main=f"<ul>{POSTS}</ul><p>{CLOUD}</p><p>{'Tea. ' * 40}"):
    body = f"<title>{title}</title><nav>{menu}</nav>{main}".encode()
    return Reply(parse_url(f"https://a.test{path}"), 200, {"content-type": "text/html"}, body)


@pytest.mark.parametrize("with_lists", [True, False])
def test_a_page_gives_its_lists_in_another_process(with_lists):
    page = pickle.loads(pickle.dumps(to_page(reply("Ann", path="/about/"), with_lists=with_lists)))
    assert [entry.date for entry in page.document.entries] == [
        f"2020-05-0{n}" for n in (1, 2, 3, 4)
    ]
    assert page.document.tags[:2] == ["mate (8)", "chai (7)"]


@pytest.mark.parametrize(
    ("title", "menu", "needs_entries"),
    [("Ann's blog", "", False), ("Ann", MENU, False), ("Ann", ARCHIVES, False), ("Ann", "", True)],
)
def test_posts_are_looked_for_only_if_the_kind_depends_on_them(title, menu, needs_entries):
    home = to_page(reply(title, menu), with_lists=False)
    home.document.source = None  # so that it can't be parsed again
    assert kind_of(home, [], []) == "blog"
    assert bool(home.document.entries) is needs_entries


def test_a_page_with_little_text_is_not_parsed_again():
    home = to_page(reply("Ann's blog", main=POSTS), with_lists=False)
    assert home.document.source is None
    assert len(home.document.entries) == 4


@pytest.mark.parametrize(
    ("archives", "text", "is_plain"),
    [
        (2, "", True),
        (2, "We help. It is a tool. © Tea Ltd", False),
        (3, "We help. © Tea Ltd", True),
    ],
)
def test_offers_in_the_text_weigh_against_the_menus(archives, text, is_plain):
    menu = "".join(f'<a href="/{w}/">{w}</a>' for w in ("Archives", "Tags", "Friends")[:archives])
    assert to_page(reply("Ann", menu, main=f"<p>{text}")).is_plainly_a_blog is is_plain

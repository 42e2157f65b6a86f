"""What must hold for any input. Seeded, in conftest.py."""

import re
import tempfile
import unicodedata
from collections import deque
from contextlib import ExitStack
from pathlib import Path

from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from aggregator.crawl.links import Page
from aggregator.crawl.options import Options
from aggregator.crawl.outcomes import LeftOut
from aggregator.crawl.rules import Rules
from aggregator.export.markdown import escape, web_link
from aggregator.export.names import file_stem
from aggregator.store.database import Database
from aggregator.store.frontier import Frontier
from aggregator.text.document import one_line
from aggregator.text.lexicon import topic_key
from aggregator.text.markup import parse_html
from aggregator.urls import parse_url


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=12).map("".join)


LINKS = made_of("http://", "https://", "//", "www.", "a.com", "例子", "B_c", ".", ":80", ":8", "@", "/", "\\", "..", "?url=", "#", "%", " ", "[::1]", "0x7f")  # fmt: skip
WORDS = made_of(
    *"aA.-_ /\\:%~#ßıİ", "con", "NUL", "com1", "机", "機", "ｐ", "é", "e\u0301", "长" * 60
)
MARKUP = made_of(*"\\`*_[]()<>&#|~!-+=.: \n", "1", "12", "&amp;", "<b>", "http://a.com", "www.a.com", "a@b.c")  # fmt: skip
MARKDOWN = MarkdownIt().enable(["table", "strikethrough"])


@given(LINKS)
def test_a_url_is_in_normal_form(link):
    if url := parse_url(link, "https://base.test/a/"):
        assert parse_url(str(url)) == url
        assert str(url).isascii()
        assert re.fullmatch(r"[a-z0-9_.:\[\]-]+(?<!\.)", url.host)
        assert url.home.site == url.site
        assert url.home.is_home


@given(LINKS)
def test_one_link_never_costs_another(link):
    document = parse_html('<a href="http://good.test/">')
    document.anchors.insert(0, (link, link))
    assert "good.test" in [
        url.site for url in Page(parse_url("http://me.test"), document).other_sites
    ]


@given(WORDS)
def test_file_names_are_safe_everywhere(word):
    assume(topic_key(word))
    name = f"{file_stem(word)}.md"
    assert len(name.encode()) <= 255
    assert not re.search(r'[<>:"/\\|?*\x00-\x1f]|^[. -]|[. ]\.md$', name)
    assert not re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d) *\.", name)


@given(WORDS, WORDS)
@example("a/b", "a%2Fb")
@example("长" * 80 + "甲", "长" * 80 + "乙")
def test_different_topics_have_different_files(one, other):
    assume(topic_key(one) != topic_key(other))
    names = {unicodedata.normalize("NFD", file_stem(word)).upper().lower() for word in (one, other)}
    assert len(names) == 2


@settings(max_examples=500)
@given(MARKUP)
def test_escaped_text_stays_text(text):
    assume(one_line(text))
    opening, inline, _ = MARKDOWN.parse(escape(text))
    assert opening.type == "paragraph_open"
    assert [(token.type, token.content) for token in inline.children] == [("text", one_line(text))]


@given(MARKUP, MARKUP)
def test_a_link_is_one_link(text, path):
    (inline,) = MARKDOWN.parseInline(web_link(f"x{text}", f"http://a.test/{path}"))
    assert [token.type for token in inline.children] == ["link_open", "text", "link_close"]


@settings(max_examples=60)
@given(st.lists(st.lists(st.integers(0, 11), max_size=4), min_size=12, max_size=12), st.integers(0, 5), st.randoms())  # fmt: skip
def test_the_queue_finds_every_site_at_its_shortest_depth(links, limit, choose):
    """Whatever order visits end in, and however often the process dies with some under way."""
    depths, waiting = {0: 0}, deque([0])
    while waiting:
        for target in links[site := waiting.popleft()]:
            if target not in depths:
                depths[target] = depths[site] + 1
                waiting.append(target)
    options = Options.parse({"seeds": "0.test", "depth": str(limit), "max_sites": "0"})
    with tempfile.TemporaryDirectory() as folder, ExitStack() as alive:

        def restart():
            alive.close()
            return Frontier(alive.enter_context(Database(Path(folder, "db"))), options, Rules())

        frontier, under_way, settled, kills = restart(), [], [], 0
        while under_way := under_way + frontier.claim(choose.randint(1, 4)):
            claim = under_way.pop(choose.randrange(len(under_way)))
            settled.append(site := int(claim.domain.partition(".")[0]))
            urls = [parse_url(f"http://{target}.test") for target in links[site]]
            frontier.ledger.record(claim, LeftOut("any", urls, final=True))
            if kills < 3 and choose.random() < 0.2:
                frontier, under_way, kills = restart(), [], kills + 1
        found = dict(frontier.db.rows("SELECT domain, depth FROM sites WHERE state = 'done'"))
    assert found == {f"{site}.test": depth for site, depth in depths.items() if depth <= limit}
    assert len(settled) == len(found)

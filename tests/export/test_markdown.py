"""What holds for every text put into Markdown."""

from hypothesis import assume, given, settings
from markdown_it import MarkdownIt

from aggregator.export.markdown import escape, web_link
from aggregator.strings import one_line
from tests.support.strategies import made_of

MARKUP = made_of(*"\\`*_[]()<>&#|~!-+=.: \n", "1", "12", "&amp;", "<b>", "http://a.com", "www.a.com", "a@b.c")  # fmt: skip

MARKDOWN = MarkdownIt().enable(["table", "strikethrough"])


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

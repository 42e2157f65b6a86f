"""The text of a feed's titles, tags and summaries, any of which may be HTML."""

import html
import re

from aggregator.strings import one_line
from aggregator.text.memo import Memo
from aggregator.text.tree import build_tree

MARKUP_CHARS = 4000
"""How much of a text is read."""

_FORMATTING = re.compile(r"</(?:a|b|code|del|em|font|i|p|s|small|span|strong|su[bp]|u)>|<br ?/>")
_ENTITY = re.compile(r"(&#?\w{1,30};)")
_CHARACTERS = Memo(html.unescape, size=1000)
_BLOCKS = (
    r"p|div|li|h[1-6]|d[dt]|blockquote|pre|figcaption|figure|section|article|aside|header|footer"
    r"|details|summary|address|center|[bh]r"
)
_BLOCK_EDGE = re.compile(  # to ignore case would take twice as long
    rf"<(?=/?+(?:{_BLOCKS}|h\d|t[dh]|caption|P|DIV|LI|H\d|TD|BR)[\s/>])"
)
_INLINE = r"a|span|code|strong|img|[uod]l|em|[bisu]|su[bp]|small|del|font|link|meta"
_ATTRIBUTES = r"""(?:>|(?:[ \n][a-zA-Z-]++(?:="[^"<]*+"|))*+ ?/?>)"""
# However these are nested, a browser shows all the text between them, and in its order.
_SIMPLE_TAG = re.compile(
    rf"<(?:/?+(?:{_INLINE}|({_BLOCKS})){_ATTRIBUTES}|script{_ATTRIBUTES}[^<]*+</script>"
    r"|/?[a-z][^<>]*+\Z)"  # where the text was cut
)
# On the others, `html.unescape` and a browser may differ.
_ODD_ENTITY = re.compile(
    r"&(?![a-zA-Z]{1,30};|#(?:0?3[489]|[1-9][0-9]{2,3}|x[2-9][0-9a-fA-F]{1,3});)"
)


def plain(text: str) -> str:
    """A title or tag may be HTML, but `vector<int>` is not."""
    if "<" in text and _FORMATTING.search(text):
        return text_of(text)
    return one_line(unescaped(text))


def unescaped(text: str) -> str:
    """Unlike `html.unescape`, it leaves `&copy=2` alone."""
    if "&" not in text:
        return text
    pieces = _ENTITY.split(text)
    pieces[1::2] = map(_CHARACTERS.__getitem__, pieces[1::2])
    return "".join(pieces)


def text_of(markup: str) -> str:
    markup = markup[:MARKUP_CHARS]
    if "<" not in markup:
        return plain(markup)
    if (text := _without_simple_tags(markup)) is not None:
        return one_line(unescaped(text))
    tree = build_tree(_BLOCK_EDGE.sub(" <", markup))
    tree.strip_tags(["script", "style", "noscript", "iframe"])
    return one_line(tree.body.text()) if tree.body else ""


def _without_simple_tags(markup: str) -> str | None:
    """None if it takes a tree to read, which few summaries do."""
    pieces = _SIMPLE_TAG.split(markup)
    # The NUL keeps an entity from forming across a tag, and `one_line` drops it.
    pieces[1::2] = [" " if block else "\0" for block in pieces[1::2]]
    text = "".join(pieces)
    return None if "<" in text or _ODD_ENTITY.search(text) else text

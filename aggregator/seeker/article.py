"""The main text of a page, without its menus, sidebars and comments."""

import warnings
from copy import deepcopy

from lxml import html

from aggregator.seeker.element import Element
from aggregator.seeker.visible import is_hidden

# Below this, trafilatura takes all the text there is. Its own 250 is a whole notice in Chinese.
_SHORTEST_ARTICLE = 50


def main_text(page: Element | str) -> str:
    """A paragraph to a line. A string, or the text of an XML element, is read as HTML."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "SOCKS support")  # for its downloader, which is not used
        import trafilatura  # slow to import

    if isinstance(page, Element) and page.is_html:
        content = _without_hidden(page.node)
    else:
        content = f"<div>{page if isinstance(page, str) else page.text}</div>"
    if not content.startswith("<html"):
        content = f"<html><body>{content}</body></html>"
    options = trafilatura.settings.Extractor(comments=False)
    options.min_extracted_size = _SHORTEST_ARTICLE
    return trafilatura.extract(content, options=options, prune_xpath="//nav") or ""


def _without_hidden(top: html.HtmlElement) -> str:
    """The markup. Where most of the text is hidden, it only waits for a script to show it."""
    copy = deepcopy(top)
    half = len(Element(top).text) / 2
    # Only the original knows the page's style sheets.
    pairs = list(zip(top.iterdescendants("*"), copy.iterdescendants("*"), strict=True))
    for original, node in pairs:
        if not is_hidden(original):
            continue
        if node.tag in ("head", "script", "style") or len(Element(original).text) <= half:
            node.drop_tree()
        else:
            node.tag = "div"
            for name in ("style", "hidden"):
                node.attrib.pop(name, "")
    return Element(copy).outer_html

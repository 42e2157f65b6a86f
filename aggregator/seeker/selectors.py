"""CSS, XPath and JMESPath behind one face."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import jmespath
from cssselect import SelectorError
from jmespath.exceptions import JMESPathError
from lxml import etree
from parsel import Selector
from parsel.csstranslator import GenericTranslator, HTMLTranslator

from aggregator.errors import InputError
from aggregator.seeker.element import Element

Language = Literal["css", "xpath", "jmespath"]

_LOOKS_LIKE_XPATH = re.compile(
    r"\s*(?:\.{0,2}/|\.\.?\s*$|[(@]|[\w-]+\(|[\w-]+::(?!text|attr)"
    r"|[\w*-]+(?:/|\[(?:@|\d+\]|\w+\()))"
)
_FROM_THE_ROOT = re.compile(r"""("[^"]*"|'[^']*')|((?:^|[(|,\[])\s*)//""")
_TEXT = re.compile(r"\s*::text\s*(?=,|$)")
_WITHIN, _WITHIN_OR_SELF = "descendant::", "descendant-or-self::"
_NAMES = {"css": "CSS selector", "xpath": "XPath", "jmespath": "JMESPath"}


class BadSelector(InputError, ValueError):
    def __init__(self, selection: "Selection", language: Language, cause: Exception) -> None:
        reason = str(cause).splitlines()[0].removesuffix(", for expression:").rstrip(":")
        super().__init__(f"bad {_NAMES[language]} `{selection.text}`: {reason}")


@dataclass(frozen=True, slots=True)
class Selection:
    text: str
    language: Language | None = None
    """None leaves it to the page, JMESPath for JSON, and else to the look of the text."""

    def check(self, *, in_json: bool | None) -> None:
        """Raise BadSelector unless it could work on such a page, or on either if None."""
        if in_json is None and not self.language:
            try:
                return self.check(in_json=True)
            except BadSelector:
                in_json = False
        language = self._language(bool(in_json))
        try:
            if language == "jmespath":
                jmespath.compile(self.text)
            else:
                etree.XPath(_xpath(self.text, language, True))
        except (
            SelectorError,
            etree.XPathError,
            JMESPathError,
            RecursionError,
            ValueError,
        ) as error:
            raise BadSelector(self, language, error) from None
        return None

    def apply(self, scope: Any, *, spread: bool = True, inside_first: bool = False) -> list[Any]:
        """The elements, strings or JSON values that it finds in an Element or a JSON value.

        With `spread`, a JSON array counts as its members. With `inside_first`, CSS
        matches `scope` itself only if it matches nothing within.
        """
        in_json = not isinstance(scope, Element)
        language = self._language(in_json)
        try:
            if language == "jmespath":
                found = jmespath.search(self.text, scope) if in_json else None
                return (
                    found
                    if spread and isinstance(found, list)
                    else []
                    if found is None
                    else [found]
                )
            if in_json:
                return []
            prefixes = [_WITHIN_OR_SELF]
            if inside_first and language == "css":
                prefixes.insert(0, _WITHIN)
            paths = (_xpath(self.text, language, scope.is_html, prefix) for prefix in prefixes)
            return next(filter(None, (_find(scope, path) for path in paths)), [])
        except (SelectorError, JMESPathError, ValueError) as error:
            raise BadSelector(self, language, error) from None

    def _language(self, in_json: bool) -> Language:
        if self.language or in_json:
            return self.language or "jmespath"
        return "xpath" if _LOOKS_LIKE_XPATH.match(self.text) else "css"


def _find(scope: Element, xpath: str) -> list[Any]:
    node = scope.node
    if node.getparent() is not None:
        xpath = _relative(xpath)
    if scope.is_html:
        selector = Selector(root=node, type="html")
    else:
        prefixes = {prefix: uri for prefix, uri in node.nsmap.items() if prefix}
        selector = Selector(root=node, type="xml", namespaces=prefixes)
    roots = (found.root for found in selector.xpath(xpath))
    return [
        Element(root)
        if isinstance(getattr(root, "tag", None), str)
        else getattr(root, "text", root)
        for root in roots
    ]


@lru_cache(maxsize=1024)
def _xpath(text: str, language: Language, is_html: bool, prefix: str = _WITHIN_OR_SELF) -> str:
    if language == "xpath":
        return text
    # The element stands for its whole text. Its first text node would end at a <b>.
    css = _TEXT.sub("", text).strip()
    if not css or css.startswith("::"):  # the row itself
        css, prefix = f"*{css}", _WITHIN_OR_SELF
    return (HTMLTranslator() if is_html else GenericTranslator()).css_to_xpath(css, prefix)


@lru_cache(maxsize=1024)
def _relative(xpath: str) -> str:
    """Within a row, `//span` would find the spans of every other row."""
    return _FROM_THE_ROOT.sub(lambda found: found[1] or f"{found[2]}.//", xpath)

"""CSS, XPath and JMESPath behind one face."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import jmespath
from cssselect import SelectorError
from jmespath.exceptions import JMESPathError
from lxml import etree
from lxml.html import HtmlElement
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
_EXSLT = {"re": "http://exslt.org/regular-expressions", "set": "http://exslt.org/sets"}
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
            starts_within = inside_first and language == "css"
            if starts_within and (within := _find(scope, self.text, language, _WITHIN)):
                return within
            return _find(scope, self.text, language, _WITHIN_OR_SELF)
        except (SelectorError, etree.XPathError, JMESPathError, ValueError) as error:
            raise BadSelector(self, language, error) from None

    def first_within(self, scope: Any) -> Element | str | None:
        """A short cut to the first match of CSS within HTML. If None, `apply` must decide."""
        if not (isinstance(scope, Element) and isinstance(scope.node, HtmlElement)):
            return None
        try:
            search = _css_within_html(self.text, self.language)
            found = search and search(scope.node)
        except (SelectorError, etree.XPathError, ValueError) as error:
            raise BadSelector(self, "css", error) from None
        return _match(found[0]) if found else None

    def _language(self, in_json: bool) -> Language:
        if self.language or in_json:
            return self.language or "jmespath"
        return _markup_language(self.text)


@lru_cache(maxsize=1024)
def _markup_language(text: str) -> Language:
    return "xpath" if _LOOKS_LIKE_XPATH.match(text) else "css"


@lru_cache(maxsize=1024)
def _css_within_html(text: str, language: Language | None) -> Any:
    """None if the text is in another language."""
    is_css = (language or _markup_language(text)) == "css"
    return _compiled(text, "css", _WITHIN, True, None) if is_css else None


def _find(scope: Element, text: str, language: Language, axis: str) -> list[Any]:
    node = scope.node
    prefixes = None if scope.is_html else tuple(node.nsmap.items())
    found = _compiled(text, language, axis, node.getparent() is not None, prefixes)(node)
    return list(map(_match, found)) if isinstance(found, list) else [found]


def _match(found: Any) -> Any:
    """A comment stands for its text."""
    if isinstance(getattr(found, "tag", None), str):
        return Element(found)
    return getattr(found, "text", found)


@lru_cache(maxsize=1024)
def _compiled(
    text: str,
    language: Language,
    axis: str,
    is_in_row: bool,
    prefixes: tuple[tuple[str | None, str], ...] | None,
) -> etree.XPath:
    """With the functions and namespaces that parsel offers. HTML has None for `prefixes`."""
    xpath = _xpath(text, language, prefixes is None, axis)
    return etree.XPath(
        _relative(xpath) if is_in_row else xpath,
        namespaces={
            prefix: uri
            for prefix, uri in (*_EXSLT.items(), *(prefixes or ()))
            if prefix and f"{prefix}:" in xpath  # each is registered anew for every search
        },
        regexp="re:" in xpath,
        smart_strings=False,
    )


def _xpath(text: str, language: Language, is_html: bool, prefix: str = _WITHIN_OR_SELF) -> str:
    if language == "xpath":
        return text
    # The element stands for its whole text. Its first text node would end at a <b>.
    css = _TEXT.sub("", text).strip()
    if not css or css.startswith("::"):  # the row itself
        css, prefix = f"*{css}", _WITHIN_OR_SELF
    return (HTMLTranslator() if is_html else GenericTranslator()).css_to_xpath(css, prefix)


def _relative(xpath: str) -> str:
    """Within a row, `//span` would find the spans of every other row."""
    return _FROM_THE_ROOT.sub(lambda found: found[1] or f"{found[2]}.//", xpath)

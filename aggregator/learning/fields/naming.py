"""A name and a type for a column, from its element or key and its values."""

import re
from collections.abc import Container, Iterable, Sequence
from itertools import count, islice
from typing import Literal

from lxml.html import HtmlElement

from aggregator.learning.fields.prices import CURRENCY, PRICE
from aggregator.learning.markup.elements import HEADINGS, text_of
from aggregator.learning.markup.traits import classes
from aggregator.seeker.dates import only_date
from aggregator.seeker.numbers import first_number
from aggregator.seeker.old_prices import is_struck_out

ColumnType = Literal["text", "url", "date", "number"]

# A leading zero, or more digits than a spreadsheet keeps, makes it a code.
_AMOUNT = re.compile(
    rf"[-+−]?({CURRENCY}?)\s*[-+−]?(?!0\d|\d{{11}})\d(?:[\d,.]*\d)?[万亿]?\s*"
    rf"({CURRENCY}|[%元円]|[人次条篇字个件]\w{{0,2}}|(?<=\s)[a-z]{{3,12}}|)"
)
_CODE_NAME = re.compile(
    r"(?<![a-z])(?:id|code|zip|postcode|phone|tel|isbn|sku|version|title)(?![a-z])"
    r"|[编学型账]号|号码|代码|邮编|电话|手机|版本"
)
_DATE_NAME = re.compile(r"date|time(?!s\b|out)|_at$|created|updated|published|modified|日期|时间")
_DATE_WORDS = re.compile(
    r"(?<![a-z])(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun"
    r"|sec|min|hour|day|week|year)[a-z]*|ago|today|yesterday|an?|at|on|of|st|nd|rd|th|[ap]m|[tz]"
    r"|utc|gmt|posted|published|updated)(?![a-z])|发[表布]|更新|创建|星期|分钟|小时"
    r"|[\W\d_年月日号时分秒周天前昨今个上下午于〇一二三四五六七八九十]"
)
_EDITED = re.compile(r"updated|modified")
_ADDRESS = re.compile(r"(?:https?:)?//\S+|/[\w%-]\S*")
EPOCH = re.compile(r"1\d{9}(?:\d{3})?")
_LABEL = re.compile(r"\s*([^\W\d][^\d:：\n]{0,19}?)\s*[:：](?!//)\s*")
_SUMMARY_CHARS = 40
_MOST_CLASSES = 3
_PRICE_CHARS = 30
_LABELLED_CHARS = 80
_UNREAD_CHARS = 1000  # too long for a label and its value, even if most is hidden
_MEANINGS = {
    name: re.compile(rf"(?<![a-z])(?:{words})(?![a-z])")
    for name, words in {
        "author": "author|byline|writer|username|nickname",
        "tags": "tags?",
        "category": "categor(?:y|ies)|cat",
        "date": "date|datetime|pubdate|published",
        "price": "price",
        "summary": "summary|excerpt|desc|description|abstract|snippet|intro|teaser|brief"
        "|(?:post|entry|article)[-_]+(?:body|content)",
        "title": "title|headline",
    }.items()
}
_SAYS_NOTHING = re.compile(
    r".*[\d:].*|.{1,2}|[mp][trblxyse]?-.*|(?:col|text|bg|font|border|flex|grid|items|justify|d|w|h|is"
    r"|has|fa|icon|btn|pull|float|leading|tracking|rounded|shadow|align|line|gap)(?:-.*)?"
    r"|(?:.*[-_])?(?:item|inner|wrap|wrapper|box|container|row|block|card|body|left|right|small"
    r"|muted|bold|link|value|text|content|truncate|list|uppercase|italic|btn|button)"
)


def column_type(values: Iterable[object], name: str = "", language: str = "") -> ColumnType:
    """The type that reads every value rightly and drops nothing that tells them apart.

    `values` are texts, or JSON values. `language` is the page's.
    """
    given = [value for value in values if value is not None and value != ""]
    texts = [value.strip() for value in given if isinstance(value, str)]
    name = _words(name)
    if not given:
        return "text"
    if _DATE_NAME.search(name) and all(EPOCH.fullmatch(str(value)) for value in given):
        return "text" if texts else "date"  # an element's text is never read as an epoch
    if len(texts) < len(given):  # JSON has its own types
        return "text"
    if all(map(_ADDRESS.fullmatch, texts)):
        return "url"
    if _CODE_NAME.search(name):
        return "text"
    if all(map(is_date, texts)):
        return "date"
    return "number" if _are_amounts(texts, language) else "text"


def column_name(node: HtmlElement, values: Sequence[str | None], attribute: str = "") -> str:
    """For the column that `node` is in. `values` are its texts, or those of the `attribute`."""
    if attribute == "href":
        return "link"
    if node.tag in ("img", "picture") and attribute not in ("alt", "title"):
        return "image"
    texts = [value for value in values if value]
    near = [node, *islice(node.iterancestors(), 2)]
    if label := _shared_label(texts) or _label_before(node):
        return label
    if node.tag == "time" or (texts and all(map(is_date, texts))):
        names = _words(f"{node.get('itemprop', '')} {node.get('class', '')}")
        return "updated" if _EDITED.search(names) and "published" not in names else "date"
    if _own_name(node) == "salary":
        return "salary"
    if texts and all(len(text) < _PRICE_CHARS and PRICE.search(text) for text in texts):
        return "old_price" if any(map(is_struck_out, near)) else "price"
    if meaning := meaning_of(node):
        return meaning
    if any(one.tag in HEADINGS for one in near[:2]):
        return "title"
    if name := _own_name(node) or (meaning_of(near[1]) if near[1:] else ""):
        return name
    if texts and sum(map(len, texts)) > _SUMMARY_CHARS * len(texts) and node.tag != "a":
        return "summary"
    return "summary" if "content" in " ".join(classes(node)) else "text"


def unused_name(name: str, taken: Container[str]) -> str:
    """The name, or else `name_2` and so on."""
    numbered = (f"{name}_{number}" for number in count(2))
    return next(one for one in numbered if one not in taken) if name in taken else name


def _shared_label(texts: Sequence[str]) -> str:
    """The word before a colon with which every one of several texts starts."""
    found = {match[1] if (match := _LABEL.match(text)) else "" for text in texts}
    return found.pop() if len(found) == 1 and len(texts) > 1 else ""


def label_of(node: HtmlElement) -> str:
    """The "Author" of an element that reads "Author: Ann"."""
    if node.xpath("string-length(normalize-space())") > _UNREAD_CHARS:
        return ""
    text = text_of(node)
    label = _LABEL.match(text)
    return label[1] if label and label.end() < len(text) < _LABELLED_CHARS else ""


def _label_before(node: HtmlElement) -> str:
    before, parent = node.getprevious(), node.getparent()
    if before is None:
        text = parent.text if parent is not None else ""
    else:
        text = (before.tail or "").strip() or (before.text if isinstance(before.tag, str) else "")
    return label[1] if (label := _LABEL.fullmatch(text or "")) else ""


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def meaning_of(node: HtmlElement) -> str:
    """One of the usual names, if its markup or the address that it links to suggests one."""
    names = _words(" ".join([node.get("itemprop", ""), node.get("rel", ""), *classes(node)]))
    link = parent if (parent := node.getparent()) is not None and parent.tag == "a" else node
    if folder := re.search(r"/(tags?|categor(?:y|ies)|author)/[^/]+", link.get("href", "")):
        names = folder[1]
    return next((name for name, words in _MEANINGS.items() if words.search(names)), "")


def _own_name(node: HtmlElement) -> str:
    # Many classes are a matter of looks.
    own = classes(node) if len(node.classes) <= _MOST_CLASSES else ()
    for name in map(_words, filter(None, [node.get("itemprop"), *own])):
        if not _SAYS_NOTHING.fullmatch(name):
            last = re.split(r"[-_]+", name.strip("-_"))
            return "_".join(last[-2:]) if last[-1] in ("name", "count", "type") else last[-1]
    return ""


def is_date(text: str) -> bool:
    """A bare number is not, though it may be a year or read as a day."""
    if len(text) > _LABELLED_CHARS:
        return False
    return not (text.isdecimal() or _DATE_WORDS.sub("", text.lower())) and bool(only_date(text))


def _are_amounts(texts: Sequence[str], language: str) -> bool:
    """Numbers of one unit, since the unit is dropped."""
    units = set()
    for text in texts:
        if not (amount := _AMOUNT.fullmatch(text)) or first_number(text, language) is None:
            return False
        units.add((amount[1], amount[2].removesuffix("s")))
    return len(units) == 1

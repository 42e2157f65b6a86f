"""Reading and writing the fields of items that we know nothing about."""

from contextlib import suppress

from itemadapter import ItemAdapter

from aggregator.encoding import decode
from aggregator.text.document import Document
from aggregator.text.markup import parse_html


def offer(item: ItemAdapter, **fields: object) -> None:
    """Set those fields that the item's class declares, or all of them on a dict."""
    for name, value in fields.items():
        with suppress(KeyError):
            item[name] = value


def string(item: ItemAdapter, name: str) -> str:
    value = item.get(name)
    if isinstance(value, list | tuple):  # as item loaders and getall() leave it
        return "\n".join(map(str, value))
    return value if isinstance(value, str) else "" if value is None else str(value)


def document(item: ItemAdapter) -> Document | None:
    """The item's `html`, which may be text, bytes or a page that is already parsed."""
    markup = item.get("html")
    if markup is None or isinstance(markup, Document):
        return markup
    return parse_html(decode(markup) if isinstance(markup, bytes) else string(item, "html"))


def text(item: ItemAdapter) -> str:
    """The item's `text`, or else what the strip pipeline would have put there."""
    if item.get("text") is None and (page := document(item)):
        return page.text
    return string(item, "text")

"""Reading and writing the fields of items, which may be of any kind that itemadapter takes."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from functools import lru_cache
from operator import itemgetter
from typing import Any, cast

from itemadapter import ItemAdapter
from itemadapter.adapter import DictAdapter
from scrapy.utils.serialize import ScrapyJSONEncoder

from aggregator.encoding import decode
from aggregator.models.post import Post
from aggregator.models.site import FIELDS, Field, Site
from aggregator.strings import one_line
from aggregator.system import timestamp
from aggregator.text.document import Content, Document
from aggregator.text.edits import with_text
from aggregator.text.keywords import Keyword
from aggregator.text.markup import paragraphs_text, parse_html
from aggregator.urls import parse_typed_url, without_www

_WORKING_FIELDS = ("html", "text", "words")
_STORED_APART = ("posts",)
_OF_A_PAGE = frozenset(["title", "description", "language", "title_words", "subjects"])
_TEXT = frozenset([str])
_text_fields = itemgetter(*_WORKING_FIELDS, "keywords")
_SCALARS = frozenset([str, int, bool, type(None)])


class HarvestItem(dict[str, Any]):
    """A harvest. Our pipelines add no field to it, as they would to a plain dict."""


class _HarvestAdapter(ItemAdapter):
    """ItemAdapter takes several calls for each field, and a plan has a great many items."""

    item: Any = None  # in place of a property

    def __init__(self, item: HarvestItem) -> None:
        self.item = item
        self.adapter = DictAdapter(item)
        self.get = item.get  # type: ignore[method-assign]


def adapt(item: Any) -> ItemAdapter:
    return _HarvestAdapter(item) if type(item) is HarvestItem else ItemAdapter(item)


def bare_text(item: Any) -> str | None:
    """A harvest's text, unless a pipeline has changed that or made more of a page of it."""
    if type(item) is not HarvestItem or not _OF_A_PAGE.isdisjoint(item):
        return None
    try:
        markup, given, _, _ = _text_fields(item)
    except KeyError:
        return None
    text = paragraphs_text(markup) if type(markup) is str else None
    return text if given is None or given == text else None


def offer(item: ItemAdapter, **fields: object) -> None:
    """Set those fields that the item declares, or all of them on a dict."""
    if isinstance(harvest := item.item, HarvestItem):
        for name in fields.keys() & harvest.keys():
            harvest[name] = fields[name]
        return
    for name, value in fields.items():
        with suppress(KeyError):
            item[name] = value


def string(item: ItemAdapter, name: str) -> str:
    value = item.get(name)
    if isinstance(value, list | tuple):  # as item loaders and getall() leave it
        return "\n".join(map(str, value))
    return "" if value is None else str(value)


def document(item: ItemAdapter) -> Document | None:
    """The item's `html`, which may be text, bytes or a page that is already parsed."""
    markup = item.get("html")
    if isinstance(markup, str):
        return _parsed(markup)
    if markup is None or isinstance(markup, Document):
        return markup
    if isinstance(markup, Mapping):  # as ItemAdapter.asdict() leaves a parsed page
        return Document(**markup)
    text = decode(markup) if isinstance(markup, bytes) else string(item, "html")
    return _parsed(text)


@lru_cache(maxsize=1)  # each pipeline asks in turn
def _parsed(markup: str) -> Document:
    return parse_html(markup, with_entries=False)


def content(item: ItemAdapter) -> Content:
    """The passages of the item's `html`, unless a pipeline has given it another `text`."""
    page = document(item)
    if page and item.get("text") in (None, page.text):
        return page.passages
    return with_text(page.passages if page else (), string(item, "text"))


def site_record(item: ItemAdapter) -> Site:
    """Any item, as a line of sites.jsonl."""
    record = {name: _site_field(item, field) for name, field in FIELDS.items()}
    record["domain"] = record["domain"] or _name(record["url"])
    record["language"] = record["language"] or "und"
    record["status"] = record["status"] or "ok"
    record["kind"] = record["kind"] or "other"
    record["fetched_at"] = record["fetched_at"] or timestamp()
    record["keywords"] = list(map(_keyword, record["keywords"]))
    added = {
        name: item[name] for name in item if name not in (*FIELDS, *_WORKING_FIELDS, *_STORED_APART)
    }
    return cast(Site, record | _as_json(added))


def post_records(item: ItemAdapter, site: Site) -> list[Post]:
    """The item's `posts` as lines of posts.jsonl, whatever a pipeline has made of them."""
    return [_post(ItemAdapter(post), site) for post in item["posts"]]


def _post(post: ItemAdapter, site: Site) -> Post:
    address, day = string(post, "url"), string(post, "date")
    if not address.startswith(("http://", "https://")):
        raise ValueError(f"the `url` of a post of {site['domain']} is {address!r}")
    tags = post.get("tags") or ()
    return Post(
        domain=site["domain"],
        url=one_line(address),
        title=one_line(string(post, "title")),
        date=date.fromisoformat(day[:10]).isoformat() if day else None,
        summary=one_line(string(post, "summary")),
        tags=[one_line(str(tag)) for tag in ([tags] if isinstance(tags, str) else tags)],
    )


def harvest_record(item: ItemAdapter, plan: str) -> dict[str, Any]:
    """Any item with `fields` or `nodes`, as a line of a plan's .jsonl file."""
    fields = item.item if isinstance(item.item, dict) else item
    record: dict[str, Any] = {"plan": plan, "url": "", "record": "", "time": "", **fields}
    for name in _WORKING_FIELDS:
        record.pop(name, None)
    for name in ("nodes", "fields", "error"):
        if record.get(name) is None:
            record.pop(name, None)
    record["time"] = record["time"] or timestamp()
    keywords, record["keywords"] = record.get("keywords"), None
    if not _is_json(record):
        record = _as_json(record)
    record["keywords"] = _plain_keywords(keywords)
    for name in ("url", "record"):
        if not isinstance(record[name], str):
            record[name] = string(ItemAdapter(record), name)
    if not isinstance(record.get("fields"), dict):
        record["nodes"] = [{"tag": "", "attrs": {}, "text": ""} | node for node in record["nodes"]]
    return record


def json_value(value: object) -> object:
    """A date, a set or the like as Scrapy's feeds write it, and anything else as its text."""
    with suppress(TypeError):
        return ScrapyJSONEncoder().default(value)
    return decode(value) if isinstance(value, bytes) else str(value)


def _is_json(value: Any) -> bool:
    """Whether it is plain data already. Finding out is quicker than making it so."""
    if type(value) is dict:
        if not _TEXT.issuperset(map(type, value)):
            return False
        value = value.values()
    elif type(value) is not list:
        return type(value) is float and math.isfinite(value)
    for one in value:  # noqa: SIM110 (a generator takes twice as long)
        if type(one) not in _SCALARS and not _is_json(one):
            return False
    return True


def _as_json(fields: dict[str, Any]) -> dict[str, Any]:
    """As plain data, with null for NaN."""
    return dict(json.loads(json.dumps(fields, default=json_value), parse_constant=lambda _: None))


def _site_field(item: ItemAdapter, field: Field) -> Any:
    if (value := item.get(field.name)) is None:
        return None if field.is_optional else field.kind()
    if field.kind is list and isinstance(value, str):
        return [value]
    return string(item, field.name) if field.kind is str else field.kind(value)


def _name(address: str) -> str:
    """Another project's items may be many pages of one host, and each must be kept."""
    url = parse_typed_url(address)
    if url is None:
        return address
    return url.site if url.is_home else without_www(url.host) + url.location


def _plain_keywords(given: Any) -> list[Keyword]:
    """Most are as the ranking left them, and need no converting."""
    if type(given) is list:
        for one in given:
            if type(one) is not dict or tuple(one) != ("word", "count", "score"):
                break
            word, count, score = one.values()
            is_finite = type(score) is float and math.isfinite(score)
            if not (is_finite and type(word) is str and type(count) is int):
                break
        else:
            return given
    return list(map(_keyword, _as_json({"keywords": given})["keywords"] or ()))


def _keyword(given: str | Mapping[str, Any]) -> Keyword:
    if isinstance(given, str):
        return Keyword(word=given, count=1, score=1)
    return {"word": given["word"], "count": given.get("count", 1), "score": given.get("score", 1)}

"""Any item, as a line of sites.jsonl."""

from collections.abc import Mapping
from typing import Any

from itemadapter import ItemAdapter

from aggregator.pipelines import fields
from aggregator.store.directory import listings
from aggregator.system import timestamp
from aggregator.text.keywords import Keyword
from aggregator.urls import parse_typed_url, without_www


def site_record(item: ItemAdapter) -> listings.Site:
    url = fields.string(item, "url")
    return listings.Site(
        domain=fields.string(item, "domain") or _name(url),
        url=url,
        title=fields.string(item, "title"),
        description=fields.string(item, "description"),
        language=fields.string(item, "language") or "und",
        keywords=[_keyword(keyword) for keyword in item.get("keywords") or ()],
        title_words=list(item.get("title_words") or ()),
        links=list(item.get("links") or ()),
        feeds=list(item.get("feeds") or ()),
        depth=item.get("depth") or 0,
        found_on=item.get("found_on"),
        fetched_at=fields.string(item, "fetched_at") or timestamp(),
        rendered=bool(item.get("rendered")),
        starred=False,
        note="",
    )


def _name(address: str) -> str:
    """Another project's items may be many pages of one host, and each must be kept."""
    url = parse_typed_url(address)
    if url is None:
        return address
    return url.site if url.is_home else without_www(url.host) + url.location


def _keyword(given: str | Mapping[str, Any]) -> Keyword:
    if isinstance(given, str):
        return Keyword(word=given, count=1, score=1)
    return Keyword(word=given["word"], count=given.get("count", 1), score=given.get("score", 1))

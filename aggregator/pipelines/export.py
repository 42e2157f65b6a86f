import logging
from collections.abc import Mapping
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from aggregator import config, signals
from aggregator.errors import StorageError
from aggregator.export.live import LiveDirectory
from aggregator.items import HarvestedItem, VisitedSite
from aggregator.pipelines import fields
from aggregator.store import listings
from aggregator.system import timestamp
from aggregator.text.document import PageText
from aggregator.text.keywords import Keyword
from aggregator.urls import parse_typed_url, without_www

logger = logging.getLogger(__name__)


class ExportPipeline:
    """Stores each item, and keeps the Markdown and JSON Lines files up to date."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self._directory: LiveDirectory | None = None
        if getattr(crawler.spider, "writes_directory", True):
            self._directory = LiveDirectory(
                config.output_folder(crawler.settings), config.database_location(crawler.settings)
            )

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def close_spider(self) -> None:
        try:
            if self._directory:
                self._directory.close()
        except StorageError as error:
            self._report(error)

    def process_item(self, item: Any) -> Any:
        """Our own items go on as their line of JSON, so that feeds get no working fields."""
        try:
            if isinstance(item, HarvestedItem):
                item.files.add(record := item.as_record())
                return record
            return self._store_site(item)
        except StorageError as error:
            self._report(error)
            raise DropItem(str(error), log_level="DEBUG") from None

    def _report(self, error: StorageError) -> None:
        """Our spiders stop on this signal. In another project, it is an ordinary error."""
        if not self.crawler.signals.send_catch_log(signals.export_failed, error=error):
            raise error

    def _store_site(self, item: Any) -> Any:
        if self._directory:
            self._directory.check()
        adapter = ItemAdapter(item)
        record = _site_record(adapter)
        text = PageText.from_text(fields.text(adapter))
        if isinstance(item, VisitedSite):
            if not item.ledger.list_site(item.claim, item.read, record, text):
                raise DropItem("max_sites has been reached", log_level="DEBUG")
            return listings.curated(item.ledger.db, item.claim.id, record)
        assert self._directory
        if not record["domain"]:
            logger.warning("Not exported: an item with neither `url` nor `domain`")
            return item
        listings.save_unvisited(self._directory.db, record, text)
        return item


def _site_record(item: ItemAdapter) -> listings.Site:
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

import logging
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from aggregator import config, signals
from aggregator.crawl.scheduler import VisitScheduler
from aggregator.errors import AggregatorError, StorageError
from aggregator.export.live import LiveDirectory
from aggregator.items import HarvestedItem
from aggregator.pipelines import fields
from aggregator.pipelines.records import site_record
from aggregator.store.directory import listings
from aggregator.text.document import PageText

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

    async def process_item(self, item: Any) -> Any:
        """Our own items go on as their line of JSON, so that feeds get no working fields."""
        try:
            if isinstance(item, HarvestedItem):
                item.files.add(record := item.as_record())
                return record
            return await self._store_site(item)
        except AggregatorError as error:
            self._report(error)
            raise DropItem(str(error), log_level="DEBUG") from None

    def _report(self, error: AggregatorError) -> None:
        """Our spiders stop on this signal. In another project, it is an ordinary error."""
        if not self.crawler.signals.send_catch_log(signals.export_failed, error=error):
            raise error

    async def _store_site(self, item: Any) -> Any:
        if self._directory:
            self._directory.check()
        adapter = ItemAdapter(item)
        record = site_record(adapter)
        text = PageText.from_text(fields.text(adapter))
        # Our crawl stores a listing in one transaction with the end of its visit.
        walk = getattr(self.crawler.spider, "walk", None)
        if isinstance(walk, VisitScheduler):
            if listed := await walk.list_site(record, text):
                return listed
            raise DropItem("max_sites has been reached", log_level="DEBUG")
        assert self._directory
        if not record["domain"]:
            logger.warning("Not exported: an item with neither `url` nor `domain`")
            return item
        listings.save_unvisited(self._directory.db, record, text)
        return item

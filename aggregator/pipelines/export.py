import json
import logging
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from aggregator import config, items, signals
from aggregator.errors import AggregatorError, StorageError
from aggregator.export.live import LiveDirectory
from aggregator.spiders.base import GuardedSpider
from aggregator.store.damage import damage_reported
from aggregator.store.directory import listings, subjects, synonyms

logger = logging.getLogger(__name__)


class ExportPipeline:
    """Stores each item, and keeps the Markdown and JSON Lines files up to date."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self._directory: LiveDirectory | None = None
        self._database = config.database_location(crawler.settings)
        if getattr(crawler.spider, "writes_directory", True):
            in_use = config.subjects(crawler.settings)
            own_synonyms = config.synonyms(crawler.settings)
            self._directory = LiveDirectory(config.output_folder(crawler.settings), self._database)
            subjects.remember(self._directory.db, in_use)
            synonyms.remember(self._directory.db, own_synonyms)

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
        spider = self.crawler.spider
        try:
            if type(item) is items.HarvestItem and isinstance(spider, GuardedSpider):  # no database
                return await spider.store_item(items.adapt(item))
            # Other errors are more likely the item's, and each would have all the rows checked.
            with damage_reported(self._database, (json.JSONDecodeError,)):
                return await self._store(item)
        except AggregatorError as error:
            self._report(error)
            raise DropItem(str(error), log_level="DEBUG") from None

    async def _store(self, item: Any) -> Any:
        spider, adapter = self.crawler.spider, items.adapt(item)
        if self._directory:
            self._directory.check()
        if isinstance(spider, GuardedSpider):
            return await spider.store_item(adapter)
        assert self._directory
        if (record := items.site_record(adapter))["domain"]:
            listings.save_unvisited(self._directory.db, record, items.content(adapter))
        else:
            logger.warning("Not exported: an item with neither `url` nor `domain`")
        return item

    def _report(self, error: AggregatorError) -> None:
        """Our spiders stop on this signal. In another project, it is an ordinary error."""
        if not self.crawler.signals.send_catch_log(signals.export_failed, error=error):
            raise error

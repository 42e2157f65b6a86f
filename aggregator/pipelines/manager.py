"""The plan spider's ITEM_PROCESSOR."""

from collections.abc import Callable
from functools import partial
from types import CoroutineType
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.corestats import CoreStats
from scrapy.pipelines import ItemPipelineManager
from scrapy.settings import SETTINGS_PRIORITIES

_OURS = "aggregator.pipelines."
_ROWS_AT_ONCE = 50


class ThriftyPipelineManager(ItemPipelineManager):
    """Scrapy's, less a coroutine for each pipeline and a task to count each item."""

    _count_item: Callable[[], None] | None = None
    _are_all_ours = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        manager = super().from_crawler(crawler)
        manager._are_all_ours = all(
            type(pipeline).__module__.startswith(_OURS) for pipeline in manager.middlewares
        )
        core_stats = crawler.get_extension(CoreStats)
        if type(core_stats) is CoreStats:
            crawler.signals.disconnect(core_stats.item_scraped, signals.item_scraped)
            manager._count_item = partial(crawler.stats.inc_value, "item_scraped_count")
        return manager

    async def open_spider_async(self) -> None:
        """Rows go one by one to keep their order, but many may queue if none can be held up."""
        assert self.crawler
        settings = self.crawler.settings
        is_chosen = settings.getpriority("CONCURRENT_ITEMS") != SETTINGS_PRIORITIES["spider"]
        if self._are_all_ours and not is_chosen and not settings.getint("CLOSESPIDER_ITEMCOUNT"):
            self.crawler.engine.scraper.concurrent_items = _ROWS_AT_ONCE
        await super().open_spider_async()

    async def process_item_async(self, item: Any) -> Any:
        if self._are_all_ours:
            for process_item in self.methods["process_item"]:
                assert process_item
                item = process_item(item)
                if type(item) is CoroutineType:
                    item = await item
        else:
            item = await super().process_item_async(item)
        if self._count_item:
            self._count_item()
        return item

"""Failing a run whose feeds lack items, where Scrapy would only log that."""

from collections.abc import Callable
from typing import Any

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, FileFeedStorage
from scrapy.settings import BaseSettings
from scrapy.utils.python import global_object_name

from aggregator.errors import AggregatorError, InputError, StorageError
from aggregator.spiders.feeds import local_file


def choose_feed_mode(settings: BaseSettings) -> None:
    """Scrapy asks for one. Not for a remote feed, whose storage may be unable to append."""
    feeds = _feeds(settings)
    for mode in (settings["FEED_MODE"], *(options.get("mode") for options in feeds.values())):
        if mode not in (None, *FileFeedStorage.supported_modes):
            raise InputError(f"a feed's mode is append, create or overwrite, not {mode!r}")
    if feeds and not any("://" in str(uri).removeprefix("file://") for uri in feeds):
        settings.set("FEED_MODE", "append", "default")


def has_failed_feed(crawler: Crawler) -> bool:
    return any(name.startswith("feedexport/failed_count") for name in crawler.stats.get_stats())


class FeedGuard:
    def __init__(self, crawler: Crawler, fail: Callable[[AggregatorError], None]) -> None:
        self._crawler, self._fail = crawler, fail
        self._unstored: set[FeedSlot] = set()
        crawler.signals.connect(self._slot_closed, signals.feed_slot_closed)
        crawler.signals.connect(self._all_closed, signals.feed_exporter_closed)

    def start(self) -> None:
        """Raises InputError for a feed that can't begin, and then no feed is touched."""
        crawler = self._crawler
        exporter = crawler.get_extension(FeedExporter)
        if exporter is None:
            extensions = crawler.settings.get_component_priority_dict_with_base("EXTENSIONS")
            if _feeds(crawler.settings) and global_object_name(FeedExporter) in extensions:
                raise _left_out()
            return
        if refusal := _refusal(exporter):
            exporter.slots = []  # or each would be stored empty
            raise refusal
        self._exporter = exporter
        crawler.signals.disconnect(exporter.item_scraped, signals.item_scraped)
        crawler.signals.connect(self._export, signals.item_scraped)

    async def _export(self, item: Any, spider: Spider) -> None:
        self._unstored.update(self._exporter.slots)
        try:
            await self._exporter.item_scraped(item, spider)
        except Exception as error:
            self._report(f"an item could not be written to a feed: {type(error).__name__}")
            raise

    def _slot_closed(self, slot: FeedSlot) -> None:
        self._unstored.discard(slot)

    def _all_closed(self) -> None:
        if any(slot.itemcount for slot in self._unstored):
            self._report("a feed could not be finished")

    def _report(self, message: str) -> None:
        self._crawler.stats.inc_value("feedexport/failed_count/export")
        self._fail(StorageError(message))


def _feeds(settings: BaseSettings) -> dict[Any, dict[str, Any]]:
    return ({settings["FEED_URI"]: {}} if settings["FEED_URI"] else {}) | settings.getdict("FEEDS")


def _refusal(exporter: FeedExporter) -> InputError | None:
    if len(exporter.slots) < len(exporter.feeds):
        return _left_out()
    for slot in exporter.slots:
        if (path := local_file(slot, "xb")) and path.exists():
            return InputError(f"{path} exists, and its mode is 'create': -O overwrites it")
    return None


def _left_out() -> InputError:
    return InputError("a feed can't be written, for the reason that Scrapy has logged")

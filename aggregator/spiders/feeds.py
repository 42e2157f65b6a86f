"""Seeing that Scrapy's feeds get every item, also in a run that carries on from another."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exporters import JsonLinesItemExporter
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, FileFeedStorage
from scrapy.settings import BaseSettings
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object
from scrapy.utils.python import global_object_name

from aggregator.errors import InputError

_EXPORT = "aggregator.pipelines.export.ExportPipeline"  # it imports the spiders


def append_by_default(settings: BaseSettings) -> None:
    """Scrapy asks for a mode to be chosen. Not for a remote feed, whose storage may not append."""
    feeds = [str(uri).removeprefix("file://") for uri in settings.getdict("FEEDS")]
    if feeds and not any("://" in uri for uri in feeds):
        settings.set("FEED_MODE", "append", "default")


def check_feeds(crawler: Crawler) -> None:
    """Raises InputError for a feed that Scrapy would go on without."""
    extensions = crawler.settings.get_component_priority_dict_with_base("EXTENSIONS")
    exporter = crawler.get_extension(FeedExporter)
    if exporter:
        is_left_out = len(exporter.slots) < len(exporter.feeds)
    else:
        is_wanted = global_object_name(FeedExporter) in extensions
        is_left_out = is_wanted and bool(crawler.settings.getdict("FEEDS"))
    if is_left_out:
        raise InputError("a feed can't be written, for the reason that Scrapy has logged")
    for slot in exporter.slots if exporter else ():
        if (path := _file(slot, "xb")) and path.exists():
            raise InputError(f"{path} exists, and the feed's mode is 'create': -O overwrites it")


def feeds_get_stored_rows(crawler: Crawler) -> bool:
    """Not so if a pipeline comes between the export and the feeds."""
    settings = crawler.settings
    pipelines = build_component_list(settings.getwithbase("ITEM_PIPELINES"))
    is_last = bool(pipelines) and global_object_name(load_object(pipelines[-1])) == _EXPORT
    return is_last or not settings.getdict("FEEDS")


class Feeds:
    def __init__(self, exporter: FeedExporter, spider: Spider) -> None:
        self._exporter, self._spider = exporter, spider

    async def catch_up(
        self, records: Callable[[int], Iterable[Mapping[str, Any]]], appended: Mapping[str, int]
    ) -> None:
        """Give each feed the `records` from the place that it has reached, past the pipelines."""
        exporter, caught_up = self._exporter, []
        for slot in list(exporter.slots):
            exporter.slots = [slot]
            has_some = (path := _appended_file(slot)) and path.exists()
            for record in records(appended.get(slot.uri, 0) if has_some else 0):
                await exporter.item_scraped(record, self._spider)
            caught_up += exporter.slots
        exporter.slots = caught_up

    def appended(self) -> list[str]:
        """The feeds that keep what an earlier run wrote."""
        return [slot.uri for slot in self._exporter.slots if _appended_file(slot)]

    def flush_appended(self) -> list[str]:
        """Those of them that can have every row so far in their file, and now do."""
        flushed = []
        for slot in self._exporter.slots:
            is_streamed = isinstance(slot.exporter, JsonLinesItemExporter)
            is_plain = "postprocessing" not in slot.feed_options
            if slot.file and is_streamed and is_plain and _appended_file(slot):
                slot.file.flush()
                flushed.append(slot.uri)
        return flushed


def _appended_file(slot: FeedSlot) -> Path | None:
    return _file(slot, "ab")


def _file(slot: FeedSlot, mode: str) -> Path | None:
    storage = slot.storage
    if isinstance(storage, FileFeedStorage) and storage.write_mode == mode:
        return Path(storage.path)
    return None

"""Scrapy's feeds, for a run that carries on where another stopped."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exporters import JsonLinesItemExporter
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, FileFeedStorage
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object
from scrapy.utils.python import global_object_name

_EXPORT = "aggregator.pipelines.export.ExportPipeline"  # it imports the spiders


def feeds_get_stored_rows(crawler: Crawler) -> bool:
    """Not so if a pipeline comes between the export and the feeds."""
    settings = crawler.settings
    pipelines = build_component_list(settings.getwithbase("ITEM_PIPELINES"))
    is_last = bool(pipelines) and global_object_name(load_object(pipelines[-1])) == _EXPORT
    return is_last or not settings.getdict("FEEDS")


class Feeds:
    def __init__(self, exporter: FeedExporter, spider: Spider) -> None:
        self._exporter, self._spider = exporter, spider
        # A feed in batches goes by the name of its first.
        self._names = {slot.uri_template: slot.uri for slot in exporter.slots}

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
        slots = filter(_appended_file, self._exporter.slots)
        return [self._names[slot.uri_template] for slot in slots]

    def flush_appended(self) -> list[str]:
        """Those of them that can have every row so far in their file, and now do."""
        flushed = []
        for slot in self._exporter.slots:
            is_streamed = isinstance(slot.exporter, JsonLinesItemExporter)
            is_plain = "postprocessing" not in slot.feed_options
            if slot.file and is_streamed and is_plain and _appended_file(slot):
                slot.file.flush()
                flushed.append(self._names[slot.uri_template])
        return flushed


def _appended_file(slot: FeedSlot) -> Path | None:
    return local_file(slot, "ab")


def local_file(slot: FeedSlot, write_mode: str) -> Path | None:
    """The feed's file, if it has one that is opened in this mode."""
    storage = slot.storage
    if isinstance(storage, FileFeedStorage) and storage.write_mode == write_mode:
        return Path(storage.path)
    return None

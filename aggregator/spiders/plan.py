"""`scrapy crawl plan`: scrape a site by a JSON plan."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing
from html import escape
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.utils.misc import load_object
from twisted.python.failure import Failure

from aggregator import config, limits
from aggregator.arguments import check_names
from aggregator.errors import CrawlError, InputError, StorageError
from aggregator.export.harvests import HarvestFiles
from aggregator.export.spreadsheet import cell_text
from aggregator.items import HarvestItem, harvest_record
from aggregator.spiders.base import GuardedSpider
from aggregator.strings import plural
from aggregator.urls import Url

if TYPE_CHECKING:
    from aggregator.seeker.harvest import Harvest
    from aggregator.seeker.variables import Variables

_ARGUMENTS = ("plan", "url", "urls", "params")
_EACH = "each_"


class PlanSpider(GuardedSpider):
    name = "plan"
    custom_settings = {  # noqa: RUF012
        "CONCURRENT_ITEMS": 1,  # rows keep the site's order
        "DOWNLOAD_MAXSIZE": limits.PLAN_PAGE_BYTES,
    }
    writes_directory = False

    _harvests = _errors = 0
    _completed = False
    _next: "asyncio.Future[Harvest | None] | None" = None

    def configure(self, arguments: dict[str, Any]) -> None:
        # Scrapy imports every spider for every crawl, and pydantic is slow to import.
        from aggregator.seeker import Plan, load_plan
        from aggregator.seeker.runner import PlanRun
        from aggregator.seeker.source import choose_searcher
        from aggregator.seeker.variables import ARGUMENT_PREFIX, ENVIRONMENT_PREFIX

        own = [name for name in arguments if not name.startswith((ARGUMENT_PREFIX, _EACH))]
        if not arguments.get("plan"):
            check_names(own, _ARGUMENTS)
            raise InputError("which plan? Give -a plan=FILE, or the name of one in plans/")
        given = arguments["plan"]
        plan = given if isinstance(given, Plan) else load_plan(given)
        wanted = [ARGUMENT_PREFIX + name for name in sorted(plan.variables)]
        variables = [name.lower() for name in arguments if name.startswith(ARGUMENT_PREFIX)]
        check_names(own + variables, (*_ARGUMENTS, *wanted))
        searcher = choose_searcher(plan.header, config.searchers(self.settings))
        try:
            searcher = load_object(searcher)
        except (ImportError, NameError, TypeError, ValueError) as error:
            raise InputError(f"AGGREGATOR_SEARCHERS: can't load {searcher!r}: {error}") from None
        self._plan_run = PlanRun(
            plan,
            url=arguments.get("url"),
            params=_parse_params(arguments.get("params", ""), plan.header.encoding),
            variables=_with_prefix(ENVIRONMENT_PREFIX, os.environ)
            | _with_prefix(ARGUMENT_PREFIX, arguments),
            searcher=searcher,
            urls=arguments.get("urls"),
            each={k.removeprefix(_EACH): v for k, v in arguments.items() if k.startswith(_EACH)},
        )
        self._files = HarvestFiles(config.output_folder(self.settings), plan.name or "plan")
        self.crawler.signals.connect(self._item_error, signals.item_error)

    def names_server(self, url: Url) -> bool:
        return self._plan_run.names_server(url)

    async def items(self) -> AsyncIterator[HarvestItem]:
        for handler in logging.root.handlers:
            handler.addFilter(_Mask(self._plan_run.variables))
        harvests = self._plan_run.harvests(self.fetcher, self.network)
        async with aclosing(harvests):
            async for item in self._until_stopped(harvests):
                yield item

    async def _until_stopped(
        self, harvests: AsyncIterator["Harvest"]
    ) -> AsyncIterator[HarvestItem]:
        from aggregator.seeker.checkpoint import Checkpoint

        while not self.is_stopped:
            self._next = asyncio.ensure_future(anext(harvests, None))
            await asyncio.wait([self._next])
            if self._next.cancelled():
                return
            if (harvest := self._next.result()) is None:
                self._completed = True
                return
            if isinstance(harvest, Checkpoint):
                continue
            self._harvests += 1
            if harvest.error:
                self._errors += 1
            yield self._item(harvest)

    def stop(self) -> None:
        super().stop()
        if self._next:
            self._next.cancel()

    def progress(self) -> tuple[int, str]:
        return (
            self._harvests,
            f"{plural(self._plan_run.pages, 'page')} · {plural(self._harvests, 'harvest')}",
        )

    def closed(self, reason: str) -> None:
        if not self._completed and not reason.startswith("closespider"):
            self.fail(CrawlError("stopped before the end. The last good files are as they were"))
        succeeded = self._completed and not self.failure
        try:
            paths = ", ".join(map(str, self._files.finish(succeeded=succeeded)))
        except Exception as error:  # Scrapy would only log it, and exit with status 0
            is_ours = isinstance(error, StorageError)
            self.fail(StorageError(error if is_ours else f"can't write the harvests: {error!r}"))
            return
        done = f"{plural(self._harvests, 'harvest')} from {plural(self._plan_run.pages, 'page')}"
        self.summary = list(self._plan_run.notes)
        if self._errors:
            self.summary.append(f"{plural(self._errors, 'row')} kept without details: see `error`.")
        if paths:
            self.summary.append(f"{done}{' so far' if '.partial.' in paths else ''}: {paths}")

    def _item(self, harvest: "Harvest") -> HarvestItem:
        if harvest.fields is None:
            parts = [escape(node["text"]) for node in harvest.nodes or ()]
        else:
            parts = [escape(cell_text(value)) for value in harvest.fields.values()]
        return HarvestItem(
            plan=self._files.name,
            url=harvest.url,
            record=harvest.record,
            time=harvest.time,
            nodes=harvest.nodes,
            fields=harvest.fields,
            error=harvest.error,
            html="<p>".join(parts),
            text=None,
            words=None,
            keywords=[],
        )

    async def store_item(self, item: ItemAdapter) -> dict[str, Any]:
        self._files.add(record := harvest_record(item, self._files.name))
        return record

    def _item_error(self, failure: Failure) -> None:
        self.fail(CrawlError(f"a harvest was lost to an error in a pipeline: {failure.type}"))


class _Mask(logging.Filter):
    """Keeps secrets out of the log, where Scrapy writes every URL."""

    def __init__(self, variables: "Variables") -> None:
        super().__init__()
        self._variables = variables

    def filter(self, record: logging.LogRecord) -> bool:
        if self._variables:
            text = logging.Formatter().format(record)
            record.msg, record.args = self._variables.mask(text), None
            record.exc_info = record.exc_text = None
        return True


def _with_prefix(prefix: str, values: Mapping[str, Any]) -> dict[str, str]:
    return {
        k.removeprefix(prefix).lower(): str(v) for k, v in values.items() if k.startswith(prefix)
    }


def _parse_params(text: str, encoding: str) -> list[tuple[str, str]]:
    parts = [part for part in text.removeprefix("?").split("&") if part.strip()]
    if broken := [part for part in parts if "=" not in part]:
        raise InputError(f"params: {broken[0]!r} has no '='. Write them as 'page=2&kw=word'")
    # A "+" typed here is a plus: kw=C++
    return parse_qsl("&".join(parts).replace("+", "%2B"), keep_blank_values=True, encoding=encoding)

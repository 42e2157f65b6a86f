"""`scrapy crawl plan`: scrape a site by a JSON plan."""

import asyncio
import hashlib
import json
import logging
import os
import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import aclosing, closing, suppress
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.exceptions import DropItem
from scrapy.extensions.feedexport import FeedExporter
from scrapy.utils.misc import load_object
from twisted.python.failure import Failure

from aggregator import config, limits
from aggregator.arguments import as_flag, check_names
from aggregator.errors import AggregatorError, CrawlError, InputError, StorageError
from aggregator.export.harvests import HarvestFiles
from aggregator.export.run_status import RunStatus
from aggregator.export.spreadsheet import cell_text
from aggregator.files import FileInUse
from aggregator.items import HarvestItem, harvest_record
from aggregator.spiders.base import GuardedSpider
from aggregator.spiders.feed_guard import has_failed_feed
from aggregator.spiders.feeds import Feeds, feeds_get_stored_rows
from aggregator.strings import plural
from aggregator.urls import Url

if TYPE_CHECKING:
    from aggregator.seeker import Plan
    from aggregator.seeker.checkpoint import Checkpoint
    from aggregator.seeker.harvest import Harvest
    from aggregator.seeker.inputs import FailedInput
    from aggregator.seeker.variables import Variables

_ARGUMENTS = ("plan", "url", "urls", "params", "only", "restart")
_EACH = "each_"
_REST_PER_SAVE = 50  # so that saving takes a fiftieth of the time at most
_FIRST_PARTIAL_SECONDS = 2.0
_STATUS_SECONDS = 0.25


class PlanSpider(GuardedSpider):
    name = "plan"
    custom_settings = {  # noqa: RUF012
        "CONCURRENT_ITEMS": 1,  # rows keep the site's order
        "DOWNLOAD_MAXSIZE": limits.PLAN_PAGE_BYTES,
        "ITEM_PROCESSOR": "aggregator.pipelines.manager.ThriftyPipelineManager",
        # Scrapy's are for requests, yet each hands on every row. It warns if this one is missing.
        "SPIDER_MIDDLEWARES_BASE": {"scrapy.spidermiddlewares.referer.RefererMiddleware": 700},
    }
    writes_directory = False

    _sent = _settled = 0
    """Items sent to the pipelines, and those known to be stored or dropped."""
    _carried_over = 0
    _completed = _is_a_sample = False
    _some_failed: CrawlError | None = None
    """Names the inputs that failed, if they are too few to keep the files from being written."""
    _feeds: Feeds | None = None
    _waiting: "asyncio.Task[Any] | None" = None
    _saving: asyncio.TimerHandle | None = None
    _save_after = _partial_after = 0.0
    _status_file: str | None = None
    """An argument that the builder gives, to follow the run."""
    _reporting: asyncio.TimerHandle | None = None
    _written: Sequence[Path] = ()
    _is_published = False

    def configure(self, arguments: dict[str, Any]) -> None:
        # Scrapy imports every spider for every crawl, and pydantic is slow to import.
        from aggregator.seeker import Plan, load_plan
        from aggregator.seeker.checkpoint import Checkpoint
        from aggregator.seeker.file_store import FileStore
        from aggregator.seeker.known import Failures
        from aggregator.seeker.pace import AdaptivePace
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
        only_new = _wants_only_new(arguments.get("only"), plan)
        restart = as_flag("restart", str(arguments.get("restart", False)))
        values = _with_prefix(ENVIRONMENT_PREFIX, os.environ)
        values |= _with_prefix(ARGUMENT_PREFIX, arguments)
        output, plan_name = config.output_folder(self.settings), plan.name or "plan"
        self._file_store = FileStore(output / "plans", plan_name)
        self._plan_run = PlanRun(
            plan,
            url=arguments.get("url"),
            params=_parse_params(arguments.get("params", ""), plan.header.encoding),
            variables=values,
            searcher=searcher,
            urls=arguments.get("urls"),
            each={k.removeprefix(_EACH): v for k, v in arguments.items() if k.startswith(_EACH)},
            is_known=self._is_known if only_new else None,
            failures=Failures(
                seeks_more=lambda name: self._files.seeks_more(name),
                has_failed=lambda row: self._files.has_failed(_as_record(row)),
                mend=lambda address: self._files.mend(address),
            ),
            pace=AdaptivePace.lasting(config.integer(self.settings, "AGGREGATOR_RETRY_SECONDS")),
            file_store=self._file_store,
        )
        command = _fingerprint(
            plan.model_dump(),
            [arguments.get("url"), arguments.get("params"), only_new],
            {name: values.get(name) for name in sorted(plan.variables)},
            self._plan_run.inputs_digest,
        )
        self._files = HarvestFiles(
            output,
            plan_name,
            command,
            key=plan.key,
            only_new=only_new,
            restart=restart or not feeds_get_stored_rows(self.crawler),
        )
        if (state := self._files.log.progress.checkpoint) is not None:
            self._plan_run.resume = Checkpoint(state)
        lacks = {"details": any(plan.follows()), "a file": plan.has_files}
        self._may_lack = " or ".join(what for what, can in lacks.items() if can) or "details"
        self._only_new, self._restart = only_new, restart
        self.crawler.signals.connect(self._item_dropped, signals.item_dropped)
        self.crawler.signals.connect(self._item_error, signals.item_error)
        self.crawler.signals.connect(self._finish, signals.feed_exporter_closed)

    def names_server(self, url: Url) -> bool:
        return self._plan_run.names_server(url)

    async def items(self) -> AsyncIterator[HarvestItem]:
        from aggregator.seeker.checkpoint import Checkpoint

        for handler in logging.root.handlers:
            handler.addFilter(_Mask(self._plan_run.variables))
        if exporter := self.crawler.get_extension(FeedExporter):
            self._feeds = Feeds(exporter, self)
        if self._files.log.progress.checkpoint is not None:
            await self._carry_on()
        elif self._files.could_resume and not self._restart:
            self.say(
                "Starting afresh, though the last run stopped partway: a pipeline comes after "
                "ExportPipeline, so the feeds can't be given the rows that were stored."
            )
        self._loop = asyncio.get_running_loop()  # asking for it takes a system call
        self._partial_after = time.monotonic() + _FIRST_PARTIAL_SECONDS
        self._keep_reporting()
        harvests = self._plan_run.harvests(self.fetcher, self.network)
        async with aclosing(harvests):
            while found := await self._next(harvests):
                if isinstance(found, Checkpoint):
                    await self._reach(found)
                elif not (self._only_new and self._is_known(found)):
                    self._sent += 1
                    yield self._item(found)

    async def store_item(self, item: ItemAdapter) -> dict[str, Any]:
        if not self._files.add(record := harvest_record(item, self._files.name)):
            raise DropItem("a row with this key is stored already", log_level="DEBUG")
        self._settled += 1
        return record

    def fail(self, error: AggregatorError) -> None:
        if variables := self._plan_run.variables:  # it may quote a user's component
            error.args = (variables.mask(str(error)),)
        super().fail(error)

    def stop(self) -> None:
        super().stop()
        if task := self._waiting:
            self._waiting = None
            task.cancel()

    def progress(self) -> tuple[int, str]:
        pages = plural(self._plan_run.pages, "page")
        return self._sent, f"{pages} · {plural(self._files.count, 'harvest')}"

    def closed(self, reason: str) -> None:
        if self._saving:
            self._saving.cancel()
        if self._reporting:
            self._reporting.cancel()
        self._is_a_sample = reason.startswith("closespider")
        if not self._completed and not self._is_a_sample:
            self.fail(CrawlError("stopped before the end. The last good files are as they were"))
        # With feeds we wait for them, since a row that is stored is never new again.
        if not self.crawler.get_extension(FeedExporter):
            self._finish()

    async def _next(
        self, harvests: AsyncIterator["Harvest | Checkpoint"]
    ) -> "Harvest | Checkpoint | None":
        """None at the end, or once the spider is stopped."""
        if self.is_stopped:
            return None
        task = self._waiting = asyncio.current_task(self._loop)
        try:
            found = await anext(harvests, None)
        except asyncio.CancelledError:
            if self._waiting or not task:  # not by `stop`
                raise
            task.uncancel()
            return None
        except CrawlError as error:
            from aggregator.seeker.runner import InputsFailed

            if not isinstance(error, InputsFailed) or self._plan_run.have_most_inputs_failed:
                raise
            found, self._some_failed = None, error
        finally:
            self._waiting = None
        self._completed = found is None
        return found

    def _is_known(self, harvest: "Harvest") -> bool:
        return self._files.knows(_as_record(harvest))

    async def _carry_on(self) -> None:
        files = self._files
        self._carried_over = files.count
        self.say(
            f"Carrying on where the last run stopped, after {plural(files.count, 'harvest')}. "
            "Add -a restart=true to start afresh."
        )
        if self._feeds:
            await self._feeds.catch_up(files.log.records, files.log.progress.appended)
            if self._feeds.appended() and not files.ended_at_checkpoint:
                self.say("warning: it stopped within a page, whose rows -o may now add again")

    async def _reach(self, checkpoint: "Checkpoint") -> None:
        """Mark it, once the items before it have left the pipelines."""
        slot = self.crawler.engine.scraper.slot
        assert slot
        started = time.monotonic()
        await asyncio.sleep(0)  # the last item is still on its way there
        while slot.itemproc_size:
            await asyncio.sleep(min((time.monotonic() - started) / 10, 0.1))
        if self.failure or self._settled < self._sent:  # a spider middleware may hold some
            return
        self._files.log.mark(checkpoint.state)
        if not self._saving:
            wait = self._save_after - time.monotonic()
            self._saving = self._loop.call_later(max(wait, 0), self._save)

    def _save(self) -> None:
        """What a kill would leave: the checkpoint, and now and then the partial files."""
        self._saving, started = None, time.monotonic()
        if self._feeds and (flushed := self._feeds.flush_appended()) and not self.failure:
            self._count_as_appended(flushed)
        try:
            self._files.save_progress()
            self._save_after = _rested(started)
            if started > self._partial_after:
                with suppress(FileInUse):
                    self._written = self._files.keep_partial()
                self._partial_after = _rested(started)
        except StorageError as error:
            self.fail(error)

    def _keep_reporting(self) -> None:
        if self._status_file:
            self._report()
            self._reporting = self._loop.call_later(_STATUS_SECONDS, self._keep_reporting)

    def _report(self) -> None:
        if self._status_file:
            records = next((str(path) for path in self._written if path.suffix == ".jsonl"), None)
            files, run = self._files, self._plan_run
            status = RunStatus(
                files.count, run.pages, files.errors, records, self._is_published, run.is_cut_short
            )
            status.write(Path(self._status_file))

    def _count_as_appended(self, feeds: list[str]) -> None:
        progress = self._files.log.progress
        progress.appended |= dict.fromkeys(feeds, progress.size)

    def _finish(self) -> None:
        files = self._files
        if has_failed_feed(self.crawler):
            self.fail(StorageError("a feed was not written. The last good files are as they were"))
        elif self._feeds:
            self._count_as_appended(self._feeds.appended())
        if self._is_a_sample and not self.failure:
            files.log.progress.checkpoint = None
        self.summary = summary = list(self._plan_run.notes)
        if files.errors:
            rows = plural(files.errors, "row")
            summary.append(f"{rows} kept without {self._may_lack}: see `error`.")
        try:
            with closing(files):
                summary += self._write_files()
        except AggregatorError as error:
            self.fail(error)
        except Exception as error:  # Scrapy would only log it, and exit with status 0
            self.fail(StorageError(f"can't write the harvests: {error!r}"))
        if self._some_failed:
            self.fail(self._some_failed)
        self._report()

    def _write_files(self) -> Iterator[str]:
        """Yields lines for the summary."""
        from aggregator.seeker.runner import InputsFailed

        files, failed = self._files, self._plan_run.failed_inputs
        count = plural(files.count, "new harvest" if self._only_new else "harvest")
        done = f"{count} from {plural(self._plan_run.pages, 'page')}"
        if self._carried_over:
            done = f"{count} ({self._carried_over:,} from the last run)"
        files.save_progress()
        if (self._completed and not self.failure) or files.has_only_empty_result:
            try:
                partway = {one.name for one in failed if one.is_partway}
                failures = map(self._failure_record, failed)
                paths = files.publish(self._plan_run.input_names, failures, partway)
                self._file_store.commit()
            except FileInUse:
                raise  # it names the files that hold the rows
            except StorageError as error:
                self.fail(error)
            else:
                self._written, self._is_published = paths, True
                yield f"{done}: {', '.join(map(str, paths))}" if paths else f"{done}."
                if failed:
                    yield "A failed input keeps its last good rows, or has a row with `error`."
                return
        if paths := files.keep_partial():
            self._written = paths
            yield f"{done} so far: {', '.join(map(str, paths))}"
            if isinstance(self.failure, InputsFailed):
                yield "These files have all the rows of the inputs that did not fail."
            if files.log.can_resume and feeds_get_stored_rows(self.crawler):
                yield "The same command, within a day, carries on from here."

    def _item(self, harvest: "Harvest") -> HarvestItem:
        if harvest.fields is None:
            parts = [node["text"] for node in harvest.nodes or ()]
        else:
            parts = list(map(cell_text, harvest.fields.values()))
        item = HarvestItem(
            plan=self._files.name,
            url=harvest.url,
            record=harvest.record,
            time=harvest.time,
            nodes=harvest.nodes,
            fields=harvest.fields,
            error=harvest.error,
            html=_paragraphs(parts),
            text=None,
            words=None,
            keywords=[],
        )
        if name := self._plan_run.input_name:
            item["input"] = name
        return item

    def _failure_record(self, failed: "FailedInput") -> dict[str, Any]:
        item = {"url": failed.url, "fields": failed.values, "input": failed.name}
        return harvest_record(ItemAdapter(item | {"error": failed.reason}), self._files.name)

    def _item_dropped(self) -> None:
        self._settled += 1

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


def _paragraphs(texts: list[str]) -> str:
    whole = "".join(texts)
    return "<p>".join(texts if escape(whole) == whole else map(escape, texts))


def _as_record(harvest: "Harvest") -> dict[str, Any]:
    """The parts that tell it from others."""
    return {name: getattr(harvest, name) for name in ("record", "fields", "nodes", "error")}


def _wants_only_new(only: object, plan: "Plan") -> bool:
    if only is None:
        return False
    if only != "new":
        raise InputError(f"only can be 'new', not {only!r}")
    if not plan.key:
        raise InputError('only=new needs a key to know rows by: give the plan "key": ["FIELD"]')
    return True


def _fingerprint(*parts: object) -> str:
    """By a hash made for passwords, since some of the parts may be."""
    text = json.dumps(parts, default=str).encode()
    return hashlib.scrypt(text, salt=b"aggregator plan", n=2**13, r=8, p=1, dklen=8).hex()


def _rested(started: float) -> float:
    """When work that began at `started`, and has just ended, may be done again."""
    return started + _REST_PER_SAVE * (time.monotonic() - started)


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

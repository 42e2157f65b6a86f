"""Running a plan with the real spider, one at a time."""

import asyncio
import os
import secrets
import shutil
import sys
from asyncio.subprocess import DEVNULL, STDOUT, Process
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from aggregator import limits
from aggregator.errors import Message, StorageError
from aggregator.export.run_status import RunStatus
from aggregator.files import file_stem, storage_errors
from aggregator.learning.editing.errors import BuilderError
from aggregator.seeker.loader import parse_plan
from aggregator.subprocesses import allow_subprocesses
from aggregator.web.builder.results import Results, Stamps, write_download

State = Literal[
    "running",
    "stopping",
    "finished",
    "limited",
    "empty",
    "flawed",
    "partial",
    "stopped",
    "failed",
]
QUESTION = (
    "There are results named “{name}” from another plan, another version of this one, or the"
    " command line. Replace them, or give this plan another name."
)


class ResultsExist(BuilderError):
    def __init__(self, name: str) -> None:
        super().__init__("results_exist", Message(QUESTION, name=name))


class Run:
    """One run of the spider. It keeps a copy of its rows, as another run may replace the files."""

    def __init__(self, results: Results) -> None:
        self.key, self.name = secrets.token_hex(12), results.name
        self.state: State = "running"
        self._results = results
        self._temporary = TemporaryDirectory(ignore_cleanup_errors=True)
        self._folder = Path(self._temporary.name)
        self._log, self._status = self._folder / "log", self._folder / "status"
        self._records = self._folder / "records"
        self._writing = asyncio.Lock()
        self._warnings: list[str] = []

    @property
    def is_active(self) -> bool:
        return self.state in ("running", "stopping")

    @property
    def has_rows(self) -> bool:
        return not self.is_active and self._records.exists()

    def status(self) -> RunStatus:
        return RunStatus.read(self._status)

    def printed(self) -> str:
        """The end of it, where the summary is, and then what the workbook had no room for."""
        with self._log.open("rb") as log:
            log.seek(max(self._log.stat().st_size - limits.BUILDER_LOG_BYTES, 0))
            return "\n".join([log.read().decode(errors="replace").strip(), *self._warnings])

    async def start(self, plan: str, options: Sequence[str]) -> None:
        others = self._results.of_others()
        path = self._folder / f"{file_stem(self.name)}.json"
        arguments = ["-a", f"plan={path}", "-a", f"_status_file={self._status}"]
        allow_subprocesses()
        with storage_errors(self._folder), self._log.open("wb") as log:
            path.write_text(plan, "utf-8")
            self._process: Process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "scrapy", "crawl", "plan", *arguments, *options),
                stdin=DEVNULL,
                stdout=log,
                stderr=STDOUT,
                env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            )
        self._ending = asyncio.create_task(self._await_end(others))

    async def stop(self) -> None:
        """The spider is given a while to write the rows that it has."""
        if self.state == "running":
            self.state = "stopping"
            with suppress(ProcessLookupError):
                self._process.terminate()
        if not (await asyncio.wait([self._ending], timeout=limits.BUILDER_WAIT_SECONDS))[0]:
            with suppress(ProcessLookupError):
                self._process.kill()
            await asyncio.wait([self._ending])

    async def download(self, extension: str) -> Path:
        path, draft = self._folder / f"rows.{extension}", self._folder / f"draft.{extension}"
        async with self._writing:
            if not path.exists():
                with storage_errors(path):
                    self._warnings += await asyncio.to_thread(write_download, self._records, draft)
                    draft.replace(path)
        return path

    def delete(self) -> None:
        self._temporary.cleanup()

    async def _await_end(self, others: Stamps) -> None:
        has_failed = await self._process.wait() != 0
        status = self.status()
        with suppress(OSError, StorageError):  # the next run then asks
            self._results.claim({} if status.is_published and status.records else others)
        if status.records:
            try:
                await asyncio.to_thread(shutil.copyfile, status.records, self._records)
            except OSError:  # what was printed names the files
                self._records.unlink(missing_ok=True)
        self.state = self._outcome(status, has_failed)

    def _outcome(self, status: RunStatus, has_failed: bool) -> State:
        if status.is_published and (has_failed or status.rows_with_errors):
            return "flawed"
        if status.is_published and status.is_cut_short and status.rows:
            return "limited"
        if status.is_published:
            return "finished" if status.rows else "empty"
        if self.state == "stopping":
            return "stopped"
        return "partial" if status.records else "failed"


class Runs:
    """Starts runs, and keeps the latest for any page that asks."""

    def __init__(self, output: Path, settings: Sequence[str]) -> None:
        """`settings` are the server's own, as NAME=VALUE."""
        self._output = output
        self._options = [f"--set={setting}" for setting in settings]
        self._starting = asyncio.Lock()
        self.latest: Run | None = None

    async def start(self, name: str, plan: str, draft: str, *, replace: bool) -> None:
        async with self._starting:
            if self.latest and self.latest.is_active:
                raise BuilderError("running", Message("A plan is running already."))
            results = Results(self._output, name, parse_plan(plan), draft)
            if results.of_others() and not replace:
                raise ResultsExist(results.name)
            run = Run(results)
            await run.start(plan, self._options)
            if self.latest:
                self.latest.delete()
            self.latest = run

    async def close(self, _: object = None) -> None:
        if self.latest:
            await self.latest.stop()
            self.latest.delete()

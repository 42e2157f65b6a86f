"""A plan's files. They are replaced, all together, only by a run that reaches its end."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from aggregator.errors import InputError
from aggregator.export import harvest_feed
from aggregator.export.failed_inputs import in_order_of, stand_in, with_last_good_rows
from aggregator.export.file_set import FileSet
from aggregator.export.growing_csv import GrowingCsv
from aggregator.export.harvest_formats import Record, as_csv, as_markdown
from aggregator.export.ownership import MARK, SIGNATURE, is_someone_elses
from aggregator.export.partial_files import PartialFiles
from aggregator.export.row_keys import DigestSet, identity
from aggregator.export.run_log import Progress, RunLog, delete_expired_logs, new_attempt
from aggregator.export.spreadsheet import Columns, Spool
from aggregator.export.stored_rows import StoredRows
from aggregator.files import file_stem, make_folder, storage_errors

_FEED = "atom.xml"


class HarvestFiles:
    """Logs a run's records, and writes them as JSON lines, Markdown and CSV at its end.

    If the same `command` was left unfinished, it goes on with those records.
    """

    def __init__(
        self,
        output: Path,
        name: str,
        command: str,
        *,
        key: Sequence[str] = (),
        only_new: bool = False,
        restart: bool = False,
    ) -> None:
        self.name, self._key = name, key
        self._output, self._stem = output, file_stem(name)
        self._folder, self._work = output / "plans", output / ".plans" / self._stem
        make_folder(self._folder)
        make_folder(self._work)
        self._refuse_someone_elses("md", SIGNATURE)
        if only_new:
            self._refuse_someone_elses(_FEED, MARK)
        self._files = FileSet(self._folder, self._work / "undo")
        self._partial = PartialFiles(self._folder, self._stem, self._files, self._work / "partial")
        with self._alone():
            self._stored = StoredRows(self._path("jsonl"), key) if only_new else None
            self.log = RunLog(self._work, command)
        self._csv = GrowingCsv(self.log, self._work)
        self.ended_at_checkpoint = self.log.size == self.log.progress.size
        self.could_resume = self.log.can_resume
        with storage_errors(self._work):
            self._start(resume=self.could_resume and not restart)

    def knows(self, record: Record) -> bool:
        """Whether a finished run stored it, and this run wants only new ones."""
        return self._stored is not None and self._stored.knows(record)

    def seeks_more(self, input_name: str) -> bool:
        """Whether to page on past known rows, for those that an earlier run missed."""
        return self._stored is not None and self._stored.seeks_more(input_name)

    def has_failed(self, record: Record) -> bool:
        """Whether a finished run stored it with an error, and this run wants only new ones."""
        return self._stored is not None and self._stored.has_failed(record)

    def mend(self, address: str) -> None:
        """Say that a detail page or a file was read, which an earlier run may have failed to."""
        if self._stored:
            self._stored.mend(address)

    def add(self, record: Record) -> bool:
        """Returns False for a repeat, which is left out."""
        if self._stored and not self._stored.meet(record):
            return False
        if not self._take_in(record):
            return False
        self.log.add(record)
        return True

    def save_progress(self) -> None:
        with storage_errors(self._work):
            self.log.save()

    def keep_partial(self) -> list[Path]:
        """Write what has been gathered so far to files of its own, and return them."""
        if not self._has_content:
            return []
        csv = self._csv.text(self._columns) if self._columns.fields else None
        attempt = self.log.progress.attempt
        with self._alone():
            return self._partial.keep(attempt, {"csv": csv, "jsonl": self.log.lines()})

    def publish(
        self,
        inputs: Sequence[str] = (),
        failures: Iterable[Record] = (),
        partway: Collection[str] = (),
    ) -> list[Path]:
        """End the run, so that the next starts afresh. Returns the files written.

        `failures` has a record for each of the `inputs` that failed, some of them `partway`.
        """
        failed = {record["input"]: record for record in failures}
        with self._alone():
            if stored := self._stored:
                whole = stored.inputs.difference(stored.unfinished, partway)
                unfinished = [record for name, record in failed.items() if name not in whole]
                written = self._add_news(stored, set(inputs), unfinished)
            else:
                written = self._replace_all(inputs, failed)
            self.log.delete()
            self._partial.clear()
            delete_expired_logs(self._work)
        return written

    @property
    def has_only_empty_result(self) -> bool:
        """Empty harvests are a result too, where there is no better one."""
        is_first = not self._stored and not self._path("jsonl").exists()
        return bool(self.count) and not self._has_content and is_first

    def close(self) -> None:
        self.log.close()
        self._csv.clear()
        self._seen.close()
        if self._stored:
            self._stored.close()

    def _start(self, *, resume: bool) -> None:
        log = self.log
        self._read_log()
        if not resume:
            self.keep_partial()
            log.go_back(Progress())
        elif not self.ended_at_checkpoint:
            self.keep_partial()  # the records after the checkpoint may never come again
            appended = {uri: min(n, log.progress.size) for uri, n in log.progress.appended.items()}
            log.go_back(replace(log.progress, attempt=new_attempt(), appended=appended))
        else:
            return
        self._seen.close()
        self._read_log()

    def _read_log(self) -> None:
        self._columns, self._seen = Columns(), DigestSet()
        self._csv.clear()
        self._has_content = False
        self._inputs: list[str] = []  # in the order of the log
        self.count = self.errors = 0
        for record in self.log.records():
            self._take_in(record)

    def _take_in(self, record: Record) -> bool:
        if self._key and "fields" in record and not self._seen.add(identity(self._key, record)):
            return False
        self._columns.add(record)
        self.count += 1
        if (name := record.get("input")) and [name] != self._inputs[-1:]:
            self._inputs.append(name)
        if record.get("error"):
            self.errors += 1
        if record.get("fields") or record.get("nodes"):
            self._has_content = True
        return True

    def _replace_all(self, inputs: Sequence[str], failed: Mapping[str, Record]) -> list[Path]:
        if not self.count:
            return []
        remaining = iter(inputs)
        is_in_order = all(name in remaining for name in self._inputs)  # not if one was retried
        if is_in_order and not failed:
            csv = self._csv.text(self._columns) if self._columns.fields else None
            return self._write(self.log.lines(), self.log.records(), csv, {})
        records = with_last_good_rows(
            self.log.records(), self._path("jsonl"), failed, self._key, self._columns.fields
        )
        with closing(Spool(self._work)) as spool:
            for record in in_order_of(inputs, records):
                spool.add(record)
            return self._write_spool(spool, {})

    def _add_news(self, stored: StoredRows, inputs: set[str], failed: list[Record]) -> list[Path]:
        path = self._path(_FEED)
        more: dict[Path, Iterable[str]] = {}
        if self._columns.fields or not path.exists():
            more[path] = [harvest_feed.feed(self.name, self._key, self.log.records(), path)]
        if not (self.count or failed or stored.needs_tidying):
            self._files.replace(more)
            return list(more)
        with closing(Spool(self._work)) as spool:
            for record in stored.merged(self.log.records, inputs):
                spool.add(record)
            for record in failed:
                spool.add(stand_in(record, spool.columns.fields))
            return self._write_spool(spool, more)

    def _write_spool(self, spool: Spool, more: Mapping[Path, Iterable[str]]) -> list[Path]:
        csv = as_csv(spool.columns, spool.records()) if spool.columns.fields else None
        return self._write(spool.lines(), spool.records(), csv, more)

    def _write(
        self,
        lines: Iterable[str],
        records: Iterable[Record],
        csv: Iterable[str] | None,
        more: Mapping[Path, Iterable[str]],
    ) -> list[Path]:
        contents: dict[Path, Iterable[str] | None] = {
            self._path("jsonl"): lines,
            self._path("md"): as_markdown(self.name, records),
        }
        if csv is not None or self._last_run_had_rows():
            contents[self._path("csv")] = csv
        contents |= more
        self._files.replace(contents, spare=True)
        return [path for path, content in contents.items() if content is not None]

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with storage_errors(self._folder), FileLock(self._output / ".plans.lock"):
            self._files.recover()
            yield

    def _last_run_had_rows(self) -> bool:
        if not self._path("jsonl").exists():
            return False
        with self._path("jsonl").open("rb") as lines:
            return any(b'"fields": {' in line for line in lines)

    def _refuse_someone_elses(self, extension: str, mark: str) -> None:
        if is_someone_elses(path := self._path(extension), mark):
            raise InputError(f"{path} was not written by Aggregator: move it first")

    def _path(self, extension: str) -> Path:
        return self._folder / f"{self._stem}.{extension}"

"""A plan's files. They are replaced only by a run that succeeds."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Any

from filelock import FileLock

from aggregator.errors import InputError
from aggregator.export.markdown import escape, web_link
from aggregator.export.ownership import SIGNATURE, is_someone_elses
from aggregator.export.spreadsheet import Spool, cell_text, csv_lines, flat_row
from aggregator.files import HeldFiles, file_stem, make_folder, remove, storage_errors, write_whole
from aggregator.urls import parse_url


class HarvestFiles:
    """Gathers a run's records, and writes them as JSON lines, Markdown and CSV at its end."""

    def __init__(self, output: Path, name: str) -> None:
        self.name = name
        self._output = output
        self._folder = output / "plans"
        make_folder(self._folder)
        if is_someone_elses(self._path("md")):
            raise InputError(f"{self._path('md')} was not written by Aggregator: move it first")
        self._spool = Spool(self._folder)
        self._has_content = False

    def add(self, record: Mapping[str, Any]) -> None:
        with storage_errors(self._folder):
            self._spool.add(record)
        self._has_content |= bool(record.get("nodes") or record.get("fields"))

    def finish(self, *, succeeded: bool) -> list[Path]:
        """Returns the files written. What a failed run had gathered goes to one of its own."""
        spool, partial = self._spool, self._path("partial.jsonl")
        if not self._has_content and not self._path("jsonl").exists():
            succeeded = True  # empty harvests are a result too, where there is no better one
        contents: dict[Path, Iterator[str]] = {partial: spool.lines()}
        if succeeded:
            contents = {self._path("jsonl"): spool.lines(), self._path("md"): self._markdown()}
            if spool.has_rows:
                columns = [column for column in spool.columns if column != "nodes"]
                rows = (flat_row(record) for record in spool.records() if "fields" in record)
                contents[self._path("csv")] = csv_lines(columns, rows)
        with storage_errors(self._folder), closing(spool), FileLock(self._output / ".plans.lock"):
            if not (spool.count and (succeeded or self._has_content)):
                return []
            had_rows = self._last_run_had_rows()
            held = HeldFiles()
            for path, content in contents.items():
                spare = path.with_stem(f"{path.stem},new")  # no plan's name keeps its comma
                with held.passed_over():
                    write_whole(path, content, spare=spare)
                    remove(spare)
            held.report()
            if succeeded:
                remove(partial)
                if had_rows and not spool.has_rows:
                    remove(self._path("csv"))
        return list(contents)

    def _last_run_had_rows(self) -> bool:
        if not self._path("jsonl").exists():
            return False
        with self._path("jsonl").open("rb") as lines:
            return any(b'"fields": {' in line for line in lines)

    def _path(self, extension: str) -> Path:
        return self._folder / f"{file_stem(self.name)}.{extension}"

    def _markdown(self) -> Iterator[str]:
        yield f"# {escape(self.name)}\n"
        alike = groupby(self._spool.records(), lambda r: (r["record"], list(r.get("fields", ()))))
        for (label, columns), records in alike:
            yield f"\n## {escape(label) or 'Harvest'}\n"
            if columns:
                yield "\n" + _table_row(map(escape, columns)) + _table_row("---" for _ in columns)
                yield from map(_row, records)
            else:
                for record in records:
                    yield from _nodes(record)
        yield f"\n{SIGNATURE}"


def _table_row(cells: Iterator[str] | list[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def _row(record: Mapping[str, Any]) -> str:
    texts = map(cell_text, record["fields"].values())
    cells = [web_link(text, text) if " " not in text else escape(text) for text in texts]
    if record.get("error"):
        cells[-1] += f" ({escape(record['error'])})"
    return _table_row(cells)


def _nodes(record: Mapping[str, Any]) -> Iterator[str]:
    yield f"\nFrom {web_link(record['url'], record['url'])} at {record['time']}\n\n"
    if not record["nodes"]:
        yield "Nothing matched.\n"
    for node in record["nodes"]:
        text = node["text"] or node["attrs"].get("alt") or f"<{node['tag']}>"
        href = node["attrs"].get("href") or node["attrs"].get("src")
        url = parse_url(href, record["url"]) if href else None
        yield f"- {web_link(text, str(url or ''))}\n"
    if record["keywords"]:
        yield f"\nKeywords: {escape(' · '.join(k['word'] for k in record['keywords']))}\n"

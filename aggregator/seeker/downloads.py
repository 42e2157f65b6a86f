"""Downloading the files that rows name."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from aggregator import limits
from aggregator.files import storage_errors
from aggregator.net.messages import BadPage, FetchError, Query, Reply
from aggregator.seeker.file_check import HEAD_BYTES, check_file
from aggregator.seeker.file_link import FileLink
from aggregator.seeker.file_names import name_file, names_of
from aggregator.seeker.file_store import Copy, FileStore, digest
from aggregator.seeker.harvest import Harvest
from aggregator.seeker.session import Session
from aggregator.seeker.variables import Variables
from aggregator.urls import Url

FILE_FRESH_HOURS = 12  # for a server that can't tell whether a file has changed

_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_NOT_MODIFIED = 304


class Downloads:
    """The files of one run. Each address is asked for once."""

    def __init__(self, session: Session, store: FileStore, variables: Variables) -> None:
        self._session, self._store, self._variables = session, store, variables
        self._paths: dict[str, str] = {}
        self._errors: dict[str, str] = {}

    async def fetch_for(self, rows: Iterable[Harvest]) -> None:
        """Put a path in place of each FileLink, or else None, with an error on the row."""
        found = [
            (row, name, links)
            for row in rows
            for name, value in (row.fields or {}).items()
            if (links := _links(value))
        ]
        await self._fetch_all(link for _, _, links in found for link in links)
        for row, name, links in found:
            assert row.fields is not None
            value = row.fields[name]
            if isinstance(value, list):
                row.fields[name] = [self._paths.get(link) for link in value]
            else:
                row.fields[name] = self._paths.get(value)
            row.error = row.error or next(filter(None, map(self._errors.get, links)), None)

    async def _fetch_all(self, links: Iterable[FileLink]) -> None:
        wanted: dict[str, FileLink] = {}
        for link in links:
            if link not in self._paths and link not in self._errors:
                wanted.setdefault(str(link), link)
        waiting = iter(wanted.items())

        async def work() -> None:
            for address, link in waiting:
                try:
                    self._paths[address] = self._store.relative_path(await self._fetch(link))
                except FetchError as error:
                    self._errors[address] = f"{address}: {error}"

        # The fetcher stops counting a request that takes long, as a large file's does.
        workers = [asyncio.create_task(work()) for _ in range(limits.REQUESTS_PER_HOST)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()

    async def _fetch(self, link: FileLink) -> Copy:
        url, known = link.url, self._store.find(link.url)
        if known and not known.conditions and time.time() - known.time < FILE_FRESH_HOURS * 3600:
            return known

        def conditions(asked: Url) -> dict[str, str]:
            return known.conditions if known and known.source == digest(asked) else {}

        draft = self._store.draft(url)
        try:
            reply = await self._session.save(Query(url, referer=link.page), draft, conditions)
            if known and reply.status == _NOT_MODIFIED and conditions(reply.url):
                return known
            if not reply.ok:
                raise BadPage(f"HTTP {reply.status}", reply.status)
            head = _head(draft)
            check_file(url, reply, head)
            name = self._name(url, reply, head, known)
            copy = Copy(name, time.time(), digest(reply.url), _conditions_of(reply))
            self._store.add(url, draft, copy)
            return copy
        finally:
            with suppress(OSError):
                draft.unlink()

    def _name(self, url: Url, reply: Reply, head: bytes, known: Copy | None) -> str:
        stem, suffix = name_file(url, reply, head)
        if known and known.name.endswith(suffix):  # some servers put the time in a name
            return known.name
        if any(map(self._variables.shows_in, [stem, *names_of(url, reply)])):
            stem = "file"
        return f"{stem}-{digest(url)}{suffix}"


def _links(value: Any) -> list[FileLink]:
    values = value if isinstance(value, list) else [value]
    return [link for link in values if isinstance(link, FileLink)]


def _head(path: Path) -> bytes:
    with storage_errors(path), path.open("rb") as file:
        return file.read(HEAD_BYTES)


def _conditions_of(reply: Reply) -> dict[str, str]:
    values = {asking: reply.headers.get(name, "") for name, asking in _CONDITIONS.items()}
    return {name: value for name, value in values.items() if value and value.isprintable()}

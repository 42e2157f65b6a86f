"""Downloading the files that rows name."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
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
from aggregator.seeker.opener import Turns
from aggregator.seeker.session import Session
from aggregator.seeker.variables import Variables
from aggregator.urls import Url, without_www

_FILES_AT_ONCE = 8
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_NOT_MODIFIED = 304


class Downloads:
    """The files of one run. Each address is asked for once."""

    def __init__(self, store: FileStore, variables: Variables) -> None:
        self._store, self._variables = store, variables
        self._paths: dict[str, str] = {}
        self._errors: dict[str, str] = {}
        self._addresses = Turns()
        # The fetcher stops counting a request that takes long, as a large file's does.
        self._hosts = Turns(limits.REQUESTS_PER_HOST)

    async def fetch_for(
        self, rows: list[Harvest], session: Session
    ) -> list[tuple[Harvest, str, bool]]:
        """Put a path in place of each FileLink, or else None, with an error on the row.

        Returns each link's row and address, and whether it gave a file.
        """
        pairs = [(row, link) for row in rows for link in _links(row)]
        links = [link for _, link in pairs]
        waiting = iter(links)

        async def work() -> None:
            for link in waiting:
                await self._fetch_once(link, session)

        workers = [asyncio.create_task(work()) for _ in links[:_FILES_AT_ONCE]]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
        for row in rows:
            row.error = row.error or next(filter(None, map(self._errors.get, _links(row))), None)
            row.fields = swap_links(row, self._paths.get)
        return [(row, str(link), link not in self._errors) for row, link in pairs]

    def as_stored(self, row: Harvest) -> Harvest:
        """The row with the paths that its files already have, since a key may hold one."""

        def path(link: FileLink) -> str:
            copy = self._store.find(link.url)
            return self._store.relative_path(copy) if copy else str(link)

        return replace(row, fields=swap_links(row, path))

    async def _fetch_once(self, link: FileLink, session: Session) -> None:
        address = str(link)
        async with self._addresses[address]:
            if address in self._paths or address in self._errors:
                return
            try:
                async with self._hosts[without_www(link.url.host)]:
                    copy = await self._fetch(link, session)
                self._paths[address] = self._store.relative_path(copy)
            except FetchError as error:
                self._errors[address] = f"{address}: {error}"

    async def _fetch(self, link: FileLink, session: Session) -> Copy:
        url, known = link.url, self._store.find(link.url)
        if (
            known
            and not known.conditions
            and time.time() - known.time < limits.FILE_FRESH_HOURS * 3600
        ):
            return known

        def conditions(asked: Url) -> dict[str, str]:
            return known.conditions if known and known.source == digest(asked) else {}

        draft = self._store.draft(url)
        try:
            reply = await session.save(Query(url, referer=link.page), draft, conditions)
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


def swap_links(row: Harvest, swap: Callable[[FileLink], str | None]) -> dict[str, Any] | None:
    """The row's fields, with what `swap` gives for each FileLink."""

    def swapped(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(swapped, value))
        return swap(value) if isinstance(value, FileLink) else value

    return row.fields and {name: swapped(value) for name, value in row.fields.items()}


def _links(row: Harvest) -> Iterator[FileLink]:
    for value in (row.fields or {}).values():
        values = value if isinstance(value, list) else [value]
        yield from (link for link in values if isinstance(link, FileLink))


def _head(path: Path) -> bytes:
    with storage_errors(path), path.open("rb") as file:
        return file.read(HEAD_BYTES)


def _conditions_of(reply: Reply) -> dict[str, str]:
    values = {asking: reply.headers.get(name, "") for name, asking in _CONDITIONS.items()}
    return {name: value for name, value in values.items() if value and value.isprintable()}

"""Making an OpenSearch or Elasticsearch index match the directory."""

import re
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field

from aggregator.errors import InputError, StorageError
from aggregator.export.opensearch_client import Client, Server, reason
from aggregator.export.opensearch_mapping import OWNER, index_definition
from aggregator.files import json_line
from aggregator.pages.labels import topic_words
from aggregator.store.db.database import Database
from aggregator.store.directory import exporting

# Nothing that a server would take for several indexes: no *, comma or _all.
_INDEX_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,200}")
_ID_PREFIX = "aggregator:"
_BULK_BYTES = 2 << 20


@dataclass
class Outcome:
    indexed: int = 0
    removed: int = 0
    rejected: dict[str, str] = field(default_factory=dict)
    """The server's reason, by domain."""


async def fill_index(db: Database, server: Server, index: str) -> Outcome:
    if not _INDEX_NAME.fullmatch(index):
        raise InputError("--index takes a-z, 0-9, and after the first character . _ and -")
    export, outcome = uuid.uuid4().hex, Outcome()
    async with server.session() as session:
        client = Client(server, session)
        await _prepare(client, index)
        for bulk in _bulks(db, export):
            answer = await client.ask("POST", f"{index}/_bulk", bulk)
            if "items" not in answer:
                raise StorageError(f"{server.url} did not answer as OpenSearch does")
            for item in answer["items"]:
                if error := item["index"].get("error"):
                    outcome.rejected[item["index"]["_id"].removeprefix(_ID_PREFIX)] = reason(error)
                else:
                    outcome.indexed += 1
        outcome.removed = await _remove_others(client, index, export, list(outcome.rejected))
    return outcome


async def _prepare(client: Client, index: str) -> None:
    found = await client.ask("GET", f"{index}/_mapping", may_be_missing=True)
    if not found:
        await client.ask("PUT", index, index_definition())
    for existing in found.values():  # by its real name, which an alias hides
        if not isinstance(existing, dict) or "mappings" not in existing:
            raise StorageError(f"{client.url} did not answer as OpenSearch does")
        if not OWNER.items() <= existing["mappings"].get("_meta", {}).items():
            raise InputError(
                f"the index {index} was not made by Aggregator: choose another with --index NAME"
            )


def _bulks(db: Database, export: str) -> Iterator[bytes]:
    bulk = bytearray()
    for site, text in exporting.records_with_text(db):
        action = {"index": {"_id": _ID_PREFIX + site["domain"]}}
        document = {**site, "topics": topic_words(site), "text": text, "aggregator_export": export}
        del document["note"]
        bulk += (json_line(action) + json_line(document)).encode(errors="replace")
        if len(bulk) >= _BULK_BYTES:
            yield bytes(bulk)
            bulk.clear()
    if bulk:
        yield bytes(bulk)


async def _remove_others(client: Client, index: str, export: str, rejected: list[str]) -> int:
    """What only earlier exports wrote. A rejected site keeps its older document."""
    spared = {
        "filter": {"ids": {"values": [_ID_PREFIX + domain for domain in rejected]}},
        "must_not": {"exists": {"field": "note"}},  # release 0.1.0 sent notes
    }
    left_over = {
        "filter": {"exists": {"field": "aggregator_export"}},
        "must_not": [{"term": {"aggregator_export": export}}, {"bool": spared}],
    }
    await client.ask("POST", f"{index}/_refresh")
    answer = await client.ask("POST", f"{index}/_delete_by_query", {"query": {"bool": left_over}})
    if answer.get("failures") or answer.get("timed_out"):
        raise StorageError(f"{client.url} could not remove every old site: run this again")
    await client.ask("POST", f"{index}/_refresh")
    return int(answer.get("deleted", 0))

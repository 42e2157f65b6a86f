"""Sites that come out of the pipelines close together share a transaction."""

import asyncio

from aggregator.crawl.batching import BatchWriter
from aggregator.store.db.database import Database


class Counter:
    """Answers each site with the size of its batch."""

    def __init__(self, db):
        self.db = db

    def list_sites(self, batch):
        return [len(batch)] * len(batch)


def test_a_batch_waits_while_sites_keep_coming_but_not_for_ever(tmp_path, monkeypatch):
    next_round = asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda _: next_round(0))

    async def one_a_round(writer):
        stored = []
        for site in range(30):
            stored.append(asyncio.create_task(writer.list_site(site)))
            await next_round(0)
        return await asyncio.gather(*stored)

    with Database(tmp_path / "db") as db:
        assert 5 <= asyncio.run(one_a_round(BatchWriter(Counter(db))))[0] < 10

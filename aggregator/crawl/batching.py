"""Storing the sites that come out of the pipelines, many to a transaction.

Sites touch the same pages of the same indexes, so a batch costs little more than one of them.
"""

import asyncio

from aggregator.errors import StorageError
from aggregator.models.site import Site
from aggregator.store.db.database import Database
from aggregator.store.queue.recorder import Listing, Recorder

_GATHERING_SECONDS = 0.02
_MOST_GATHERINGS = 5
_FULL_BATCH = 25
_ASK_AGAIN_SECONDS = 0.005
_MOST_ASKS = 400  # then the database's own waiting takes over, which can end in an error


async def wait_until_writable(db: Database) -> None:
    """Go on with other work while someone else is writing."""
    for _ in range(_MOST_ASKS):
        if not db.is_busy():
            return
        await asyncio.sleep(_ASK_AGAIN_SECONDS)


class BatchWriter:
    _storing: asyncio.Task[list[Site | None]]

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._batch: list[Listing] = []

    async def list_site(self, listing: Listing) -> Site | None:
        """As `Recorder.list_sites`. It returns once the listing is stored."""
        position = len(self._batch)
        self._batch.append(listing)
        if position == 0:
            self._storing = asyncio.create_task(self._store_soon())
        try:
            return (await asyncio.shield(self._storing))[position]
        except StorageError:
            raise
        except Exception:  # what a user's pipeline did to one site must not cost the others
            return self._recorder.list_sites([listing])[0]

    async def _store_soon(self) -> list[Site | None]:
        try:
            await self._gather()
            await wait_until_writable(self._recorder.db)
        finally:
            batch, self._batch = self._batch, []
        return self._recorder.list_sites(batch)

    async def _gather(self) -> None:
        """Wait a little, and again while sites keep coming."""
        size = 1
        for _ in range(_MOST_GATHERINGS):
            await asyncio.sleep(_GATHERING_SECONDS)
            if not size < len(self._batch) < _FULL_BATCH:
                return
            size = len(self._batch)

"""When a run counts as finished. From then on, the same command starts another."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from aggregator.store.db.database import Database
from aggregator.store.queue import runs, workers

_postponed: ContextVar[list[tuple[Database, runs.Run]]] = ContextVar("postponed")


@contextmanager
def finishing_last() -> Iterator[None]:
    """Runs that end within count as finished only after it, so a kill within repeats none."""
    ended: list[tuple[Database, runs.Run]] = []
    token = _postponed.set(ended)
    try:
        yield
    finally:
        _postponed.reset(token)
        for closed, run in ended:
            with closed.another() as db, db.transaction():
                finish(db, run)


def finish(db: Database, run: runs.Run) -> None:
    """Unless another worker is still at it. Belongs inside a transaction."""
    if (ended := _postponed.get(None)) is not None:
        ended.append((db, run))
    elif run.id not in workers.living_runs(db):
        runs.finish_run(db, run)

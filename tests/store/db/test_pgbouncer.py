import psycopg
import pytest

from aggregator.store.db.database import Database
from aggregator.store.queue.workers import Worker, any_alive
from tests.support.large_web import grow
from tests.support.postgres import pgbouncer
from tests.support.project import wait_until

LEFT_IN_THE_SESSION = (
    "SELECT current_setting('enable_seqscan'), (SELECT count(*) FROM pg_prepared_statements),"
    " (SELECT count(*) FROM pg_cursors), (SELECT count(*) FROM pg_locks"
    " WHERE locktype = 'advisory' AND pid = pg_backend_pid())"
)


@pytest.fixture(params=["session", "transaction"])
def urls(request, postgres):
    """Of one database: direct, and through PgBouncer."""
    direct = postgres.new_database()
    with pgbouncer(postgres, request.param) as port:
        yield direct, direct.replace(f":{postgres.port}/", f":{port}/")


def test_a_crawl_and_its_commands(web, project, urls):
    grow(web, 60)
    project.settings["AGGREGATOR_DATABASE"] = urls[1]
    assert project.crawl("s0.test", workers=2).stderr == ""
    assert len(project.sites) == 60
    assert "s7.test" in project.run("search", "n7").stdout
    project.run("export", "graphml")
    with psycopg.connect(urls[1]) as connection:
        assert connection.execute(LEFT_IN_THE_SESSION).fetchone() == ("on", 0, 0, 0)


def test_a_worker_is_alive_for_as_long_as_its_connection(urls):
    with Database(urls[0]) as direct, Database(urls[1]) as pooled:
        with Database(urls[1]) as db:
            with db.transaction():
                Worker(db, run=1)
            assert any_alive(direct) and any_alive(pooled)
            direct.rows(
                "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'"
            )
            wait_until(lambda: not any_alive(direct))

            def is_back():
                with db.transaction():
                    return any_alive(direct)

            wait_until(is_back)
        wait_until(lambda: not any_alive(direct) and not any_alive(pooled), seconds=20)

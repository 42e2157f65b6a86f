"""How many sites a second one PostgreSQL hands out and takes back, with no fetching."""

import multiprocessing
import random
import time
from itertools import cycle
from multiprocessing.synchronize import Barrier
from typing import NamedTuple

import psutil

from aggregator.models.options import Options, Rules
from aggregator.models.outcomes import Read
from aggregator.store.db.database import Database
from aggregator.store.directory.listings import count_listed
from aggregator.store.directory.search_index import catch_up
from aggregator.store.queue.frontier import Frontier
from aggregator.store.queue.recorder import Listing
from aggregator.text.document import Document
from aggregator.urls import Url
from benchmarks.delay import DelayingProxy
from benchmarks.filling import Sample, Shuffler, crawl_samples
from benchmarks.harness import parser
from tests.support.postgres import Postgres

_BATCH = 20
_LINKS_PER_SITE = 20
_KNOWN_PER_LISTED = 3
_MADE_AHEAD = 500
_PATIENCE_SECONDS = 600
_REST_SECONDS = 0.02


class Reading(NamedTuple):
    """Clocks in seconds, and a count."""

    wall: float
    workers: float
    server: float
    proxy: float
    round_trips: int


def work(url: str, samples: list[Sample], sites: int, number: int, together: Barrier) -> None:
    shuffler, choose = Shuffler(samples, number), random.Random(number)
    made = cycle([shuffler.site("s.test", []) for _ in range(_MADE_AHEAD)])
    homes = [Url("http", f"s{n}.test", None, "/") for n in range(_KNOWN_PER_LISTED * sites)]
    options = Options.parse({"seeds": "s0.test", "max_sites": str(sites)})
    with Database(url) as db:
        frontier = Frontier(db, options, Rules())
        together.wait()
        while not frontier.is_full:
            frontier.queue_due_sites()
            entries = []
            for claim in frontier.claim(_BATCH):
                record, passages, posts = next(made)
                links = choose.sample(homes, _LINKS_PER_SITE)
                record["links"] = [link.host for link in links]
                read = Read(Document(record["title"]), links, {"posts": posts})
                entries.append(Listing(claim, read, record, passages))
            if entries:
                frontier.recorder.list_sites(entries)
            else:
                time.sleep(_REST_SECONDS)
        together.wait()
        together.wait()  # while its time is read
        frontier.leave(completed=True)


def processor_seconds(pids: list[int | None]) -> float:
    return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in pids)


def measure(server: Postgres, samples: list[Sample], sites: int, count: int, delay: float) -> str:
    """Prints a row of the table. Returns the URL of the database that it has filled."""
    url, proxy = server.new_database(), DelayingProxy(server.port, delay / 1000)
    delayed = url.replace(f":{server.port}/", f":{proxy.port}/")
    context = multiprocessing.get_context("spawn")
    together = context.Barrier(count + 1, timeout=_PATIENCE_SECONDS)
    workers = [
        context.Process(target=work, args=(delayed, samples, sites, number, together), daemon=True)
        for number in range(count)
    ]

    def read_clocks() -> Reading:
        together.wait()
        ours = processor_seconds([worker.pid for worker in workers])
        main = psutil.Process(server.pid)
        ended = sum(main.cpu_times()[:4])  # with the children that have ended
        theirs = ended + processor_seconds([child.pid for child in main.children()])
        return Reading(time.monotonic(), ours, theirs, time.process_time(), proxy.round_trips)

    for worker in workers:
        worker.start()
    before, after = read_clocks(), read_clocks()
    together.wait()
    for worker in workers:
        worker.join()
    with Database(url) as db:
        assert count_listed(db) == sites
    wall, *times, trips = ((end - start) / sites for start, end in zip(before, after, strict=True))
    cells = [count, f"{1 / wall:.0f}", f"{trips:.1f}", *(f"{t * 1000:.2f}" for t in times)]
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    return str(url)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sites", type=int, default=5000)
    arguments.add_argument("--workers", type=int, nargs="+", default=[1, 2, 4])
    arguments.add_argument("--delay", type=float, default=1, help="milliseconds a round trip")
    options = arguments.parse_args()
    samples, sites = crawl_samples(options.shared), options.sites
    print(f"{sum(len(sample.posts) for sample in samples) / len(samples):.0f} posts a site")
    print("| Workers | Sites a second | Round trips a site | Workers' ms | Server's | Proxy's |")
    server = Postgres(fsync=True)
    try:
        for count in options.workers:
            url = measure(server, samples, sites, count, options.delay)
        with Database(url) as db:
            started = time.monotonic()
            catch_up(db)
            print(f"{sites / (time.monotonic() - started):.0f} sites a second are indexed")
            size = db.value("SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables")
            print(f"{size / sites / 1000:.0f} kB a listed site")
    finally:
        server.remove()


if __name__ == "__main__":
    main()

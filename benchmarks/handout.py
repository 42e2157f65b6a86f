"""How many sites a second one PostgreSQL hands out and takes back, with no fetching."""

import multiprocessing
import random
import time
from pathlib import Path

from aggregator.models.options import Options, Rules
from aggregator.models.outcomes import Read
from aggregator.store.db.database import Database
from aggregator.store.directory.listings import count_listed
from aggregator.store.directory.search_index import catch_up
from aggregator.store.queue.frontier import Frontier
from aggregator.store.queue.recorder import Listing
from aggregator.urls import Url
from benchmarks.harness import parser, sample_sites

_BATCH = 20
_LINKS_PER_SITE = 20
_KNOWN_PER_LISTED = 3


def work(url: str, blogs: Path, sites: int) -> tuple[float, float]:
    samples, choose = sample_sites(blogs), random.Random()
    with Database(url) as db:
        frontier = Frontier(
            db, Options.parse({"seeds": "s0.test", "max_sites": str(sites)}), Rules()
        )
        started = time.time()
        while not frontier.is_full:
            frontier.queue_due_sites()
            entries = []
            for claim in frontier.claim(_BATCH):
                record, document = choose.choice(samples)
                numbers = choose.sample(range(_KNOWN_PER_LISTED * sites), _LINKS_PER_SITE)
                links = [Url("http", f"s{number}.test", None, "/") for number in numbers]
                read = Read(document, links)
                entries.append(Listing(claim, read, record, document.passages))
            frontier.recorder.list_sites(entries)
        ended = time.time()
        frontier.leave(completed=True)
    return started, ended


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("url", help="an empty PostgreSQL database")
    arguments.add_argument("--sites", type=int, default=5000)
    arguments.add_argument("--workers", type=int, default=2)
    options = arguments.parse_args()
    with Database(options.url) as db:
        if count_listed(db):
            arguments.error("that database is not empty")
        task = (options.url, options.shared / "blogs/sites", options.sites)
        with multiprocessing.get_context("spawn").Pool(options.workers) as pool:
            starts, ends = zip(*pool.starmap(work, [task] * options.workers), strict=True)
        print(
            f"{options.sites / (max(ends) - min(starts)):.0f} sites a second, by {options.workers}"
        )
        started = time.time()
        catch_up(db)
        print(f"{options.sites / (time.time() - started):.0f} sites a second into the search index")
        size = db.value("SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables")
        print(f"{size / options.sites / 1000:.0f} kB a listed site")


if __name__ == "__main__":
    main()

"""Workers that claim and settle at the same moment, each on a connection of its own."""

import random
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from aggregator.models.options import Options, Rules
from aggregator.models.outcomes import Read, Skipped
from aggregator.models.site import FIELDS
from aggregator.store.db.database import Database
from aggregator.store.queue import runs
from aggregator.store.queue.frontier import Frontier
from aggregator.store.queue.recorder import Listing
from aggregator.text.document import Document
from aggregator.urls import parse_url
from tests.support.project import wait_until


@pytest.fixture
def join(postgres):
    """Gives workers of one run."""
    url = postgres.new_database()
    with ExitStack() as alive:

        def workers(count, seeds, max_sites=0, **rules):
            options = Options.parse({"seeds": seeds, "max_sites": str(max_sites)})
            connections = [alive.enter_context(Database(url)) for _ in range(count)]
            return [Frontier(db, options, Rules(**rules)) for db in connections]

        yield workers


def urls(names):
    return [parse_url(f"http://{name}/") for name in names]


def listing(claim, *links):
    record = {name: None if field.is_optional else field.kind() for name, field in FIELDS.items()}
    record |= {"domain": claim.domain, "url": str(claim.home)}
    return Listing(claim, Read(Document(""), urls(links), {"posts": []}), record, "")


def visit(worker, *links):
    (claim,) = worker.claim(1)
    worker.recorder.list_sites([listing(claim, *links)])
    return claim


def crawl(workers, links, *, failing=()):
    """Returns how often each site was claimed. Visits end in any order."""

    def work(worker):
        choose, claimed, under_way = random.Random(workers.index(worker)), [], []
        while under_way or not (worker.is_full or worker.is_exhausted()):
            worker.queue_due_sites()
            claims = worker.claim(8)
            claimed += claims
            under_way += claims
            choose.shuffle(under_way)
            ended, under_way = under_way[:6], under_way[6:]
            read = [listing(c, *links[c.domain]) for c in ended if c.domain not in failing]
            if read:
                worker.recorder.list_sites(read)
            for claim in (claim for claim in ended if claim.domain in failing):
                worker.recorder.record(claim, Skipped("any", urls(links[claim.domain]), final=True))
        return [claim.domain for claim in claimed]

    with ThreadPoolExecutor(len(workers)) as pool:
        return Counter(name for names in pool.map(work, workers) for name in names)


def random_web(size):
    names, choose = [f"s{number}.test" for number in range(size)], random.Random(0)
    return {name: choose.sample(names, 4) for name in names}


def test_each_site_is_claimed_once_and_ends_at_its_shortest_depth(join):
    links, depths, waiting = random_web(400), {"s0.test": 0}, deque(["s0.test"])
    while waiting:
        for target in links[site := waiting.popleft()]:
            if target not in depths:
                depths[target] = depths[site] + 1
                waiting.append(target)
    workers = join(4, "s0.test")
    assert crawl(workers, links, failing=list(links)[5::9]) == dict.fromkeys(depths, 1)
    assert dict(workers[0].db.rows("SELECT domain, depth FROM sites")) == depths


def test_no_more_are_claimed_than_max_sites(join):
    workers = join(4, "s0.test", max_sites=500)
    assert crawl(workers, random_web(1000)).total() == 500
    assert workers[0].db.value("SELECT count(*) FROM listings") == 500


def test_a_worker_that_is_slow_to_commit_holds_up_nobody(join):
    slow, other = join(2, "a.test,b.test")

    def meanwhile():
        visit(slow, "c.test")
        other.queue_due_sites()
        other.recorder.record_unchanged([visit(other, "a.test", "d.test")])
        other.recorder.record(*other.claim(5), Skipped("down"))
        return other.db.rows("SELECT domain, state FROM sites ORDER BY domain")

    seen = slow.db.share(meanwhile)
    assert seen == [("a.test", "queued"), ("b.test", "done"), ("d.test", "failed")]


def overlap(first, its_listing, second, other_listing):
    """The second stores its site while the first is yet to commit, and has to wait for that."""

    def store():
        first.recorder.list_sites([its_listing])
        stored = pool.submit(second.recorder.list_sites, [other_listing])
        wait_until(lambda: first.db.value("SELECT 1 FROM pg_locks WHERE NOT granted"))
        return stored

    with ThreadPoolExecutor(1) as pool:
        return first.db.share(store).result()


def test_a_shorter_way_reaches_the_links_that_are_being_stored(join):
    first, second = join(2, "slow.test,a.test")
    (slow,) = second.claim(1)
    visit(first, "b.test")
    visit(first, "c.test")
    overlap(first, listing(*first.claim(1), "d.test"), second, listing(slow, "c.test"))
    depths = dict(first.db.rows("SELECT domain, depth FROM sites"))
    assert (depths["c.test"], depths["d.test"]) == (1, 2)


def test_a_domain_gets_no_more_sites_than_its_share(join):
    first, second = join(2, "a.test,b.test", sites_per_domain=3)
    one = listing(*first.claim(1), "z.farm.com", "y.farm.com")
    other = listing(*second.claim(1), "y.farm.com", "x.farm.com", "w.farm.com")
    overlap(first, one, second, other)
    assert [claim.domain[0] for claim in first.claim(9)] == ["z", "y", "x"]


def test_the_last_place_goes_to_one_of_two(join):
    first, second = join(2, "a.test,b.test", max_sites=1)
    (late,) = second.claim(1)
    second.mark_late(late)
    assert overlap(first, listing(*first.claim(1)), second, listing(late)) == [None]
    assert first.db.value("SELECT count(*) FROM listings") == 1


def test_a_deadlock_is_tried_again_and_counts_once(join):
    worker, rival, gate = join(3, "a.test", max_sites=5)
    entry = listing(*worker.claim(1), "b.test")
    rival.db.run("SET deadlock_timeout = '1h'")  # so that the worker is the one to give way

    def cross():
        rival.db.run("UPDATE runs SET depth = depth")
        rival.db.run("UPDATE sites SET depth = depth")

    def are_waiting(count):
        return gate.db.value("SELECT count(*) FROM pg_locks WHERE NOT granted") == count

    with ThreadPoolExecutor(2) as pool, gate.db.transaction(lock_later=True):
        gate.db.run("LOCK readings")
        stored = pool.submit(worker.recorder.list_sites, [entry])
        wait_until(lambda: are_waiting(1))
        crossed = pool.submit(rival.db.share, cross)
        wait_until(lambda: are_waiting(2))
    crossed.result()
    assert stored.result()[0]["domain"] == "a.test"
    assert (worker.recorder.counts.newly_listed, runs.remaining(gate.db, gate.run)) == (1, 4)

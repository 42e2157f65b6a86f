"""What holds for the queue, whatever the links and the order of the visits."""

import tempfile
from collections import deque
from contextlib import ExitStack
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from aggregator.models.options import Options, Rules
from aggregator.models.outcomes import Skipped
from aggregator.store.db.database import Database
from aggregator.store.queue.frontier import Frontier
from aggregator.urls import parse_url


@settings(max_examples=60)
@given(st.lists(st.lists(st.integers(0, 11), max_size=4), min_size=12, max_size=12), st.integers(0, 5), st.randoms())  # fmt: skip
def test_the_queue_finds_every_site_at_its_shortest_depth(links, limit, choose):
    """Whatever order visits end in, and however often the process dies with some under way."""
    depths, waiting = {0: 0}, deque([0])
    while waiting:
        for target in links[site := waiting.popleft()]:
            if target not in depths:
                depths[target] = depths[site] + 1
                waiting.append(target)
    options = Options.parse({"seeds": "0.test", "depth": str(limit), "max_sites": "0"})
    with tempfile.TemporaryDirectory() as folder, ExitStack() as alive:

        def restart():
            alive.close()
            return Frontier(alive.enter_context(Database(Path(folder, "db"))), options, Rules())

        frontier, under_way, settled, kills = restart(), [], [], 0
        while under_way := under_way + frontier.claim(choose.randint(1, 4)):
            claim = under_way.pop(choose.randrange(len(under_way)))
            settled.append(site := int(claim.domain.partition(".")[0]))
            urls = [parse_url(f"http://{target}.test") for target in links[site]]
            frontier.recorder.record(claim, Skipped("any", urls, final=True))
            if kills < 3 and choose.random() < 0.2:
                frontier, under_way, kills = restart(), [], kills + 1
        found = dict(frontier.db.rows("SELECT domain, depth FROM sites WHERE state = 'done'"))
    assert found == {f"{site}.test": depth for site, depth in depths.items() if depth <= limit}
    assert len(settled) == len(found)

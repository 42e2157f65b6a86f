import asyncio
import time

from aggregator.crawl.admission import Admission

LONG_AGO = [-1000.0] * 300


def test_visits_that_wait_on_slow_servers_hold_up_nobody():
    assert Admission(1000).room(LONG_AGO, 300, 0) == 100
    assert Admission(330).room(LONG_AGO, 300, 0) == 30


def test_none_starts_while_many_sites_wait_for_the_pipelines():
    assert Admission(1000).room(LONG_AGO, 300, 100) == 0


def test_a_busy_process_takes_no_more_than_it_would_on_a_quick_web():
    admission = Admission(1000)

    async def busy_round():
        asyncio.get_running_loop().call_soon(time.sleep, 0.06)
        await admission.measure_lag()

    asyncio.run(busy_round())
    assert admission.room(LONG_AGO, 300, 0) == 0
    assert admission.room(LONG_AGO[:30], 30, 0) == 70

import asyncio
import time

from aggregator.crawl.admission import Admission
from aggregator.models.outcomes import Claim
from aggregator.urls import parse_url

SITE = Claim(1, "a.test", parse_url("http://a.test/"))
FOLDER = Claim(2, "a.test/blog", parse_url("http://a.test/blog/"))
LONG_AGO = [(SITE, -1000.0)] * 300


def test_visits_that_wait_on_slow_servers_hold_up_nobody():
    assert Admission(1000).room(LONG_AGO, 0) == 100
    assert Admission(330).room(LONG_AGO, 0) == 30


def test_fewer_start_while_much_waits_for_the_processor():
    assert [Admission(1000).room(LONG_AGO, backlog) for backlog in (180, 210)] == [50, 0]


def test_a_folder_counts_for_less_than_a_site():
    just_begun = time.monotonic() + 60
    assert Admission(1000).room([(SITE, just_begun)] * 230, 0) == 0
    assert Admission(1000).room([(FOLDER, just_begun)] * 720, 0) == 50


def test_none_starts_while_the_event_loop_lags_and_all_do_once_it_has_caught_up():
    admission = Admission(1000)

    async def rounds(count, seconds):
        for _ in range(count):
            asyncio.get_running_loop().call_soon(time.sleep, seconds)
            await admission.measure_lag()

    asyncio.run(rounds(4, 0.35))
    assert admission.room(LONG_AGO, 0) == 0
    asyncio.run(rounds(50, 0))
    assert admission.room(LONG_AGO, 0) == 100


def test_the_visits_to_one_silent_host_take_one_place():
    folders = [Claim(n, f"a.test/{n}", parse_url(f"http://a.test/{n}/")) for n in range(50)]
    admission, visits = Admission(50), [(folder, -1000.0) for folder in folders]
    assert admission.room(visits, 0) == 0
    for folder in folders:
        admission.note_stall(folder)
    assert admission.room(visits, 0) == 49
    for folder in folders:
        admission.note_end(folder)
    assert admission.room([], 0) == 50

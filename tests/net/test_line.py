"""A slow line, slow servers and large pages, in small."""

import asyncio
import threading
import time

from aggregator import limits
from aggregator.net import line
from aggregator.net.addresses import AddressGuard
from aggregator.net.client import HttpClient
from aggregator.net.messages import Busy, Query, Reply, TimedOut
from aggregator.urls import parse_url


class Bucket:
    """A line that all answers share."""

    def __init__(self, bytes_per_second):
        self._rate, self._free_at, self._lock = bytes_per_second, 0.0, threading.Lock()

    def page(self, size):
        def answer(request):
            request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % size)
            for _ in range(size // 1000):
                with self._lock:
                    now = time.monotonic()
                    self._free_at = due = max(self._free_at, now) + 1000 / self._rate
                time.sleep(due - now)
                request.wfile.write(b"x" * 1000)

        return answer


def fetch_all(web, paths, timeout):
    """The reply or the error for each path, all asked for at once."""

    async def main():
        guard = AddressGuard(["127.0.0.1/32"], lambda _: False)
        client = HttpClient(guard, timeout, True, [web.dns_server])
        client._limiter.at_once = len(paths)  # as if each had an address of its own
        sends = [client.send(Query(parse_url(web.url("a.test", path)))) for path in paths]
        try:
            return await asyncio.gather(*sends, return_exceptions=True)
        finally:
            await client.close()

    return asyncio.run(main())


def test_no_site_is_blamed_for_a_full_line_but_a_stalled_one_is_in_the_end(web):
    web.add("a.test", {"/": Bucket(400_000).page(30_000), "/stalls": web.stall})
    stalled, *replies = fetch_all(web, ["/stalls"] + ["/"] * 70, timeout=2)
    assert [len(reply.body) for reply in replies] == [30_000] * 70
    assert isinstance(stalled, TimedOut | Busy)
    assert 1 < len(web.asked(path="/stalls")) <= limits.TRIES_ON_A_FULL_LINE


def test_stalled_servers_hold_up_no_other_and_get_one_try(web):
    def stall_until_the_last_is_asked(request):
        while not web.asked(path="/"):
            time.sleep(0.1)
        web.stall(request)

    web.add("a.test", {"/": "fine", "/stalls": stall_until_the_last_is_asked})
    *stalled, fine = fetch_all(web, ["/stalls"] * 90 + ["/"], timeout=2)
    assert fine.body == b"fine"
    assert all(isinstance(error, TimedOut) for error in stalled)
    assert len(web.hits) == 91


def test_endless_answers_that_fill_the_line_come_to_an_end(web):
    web.add("a.test", {"/": Bucket(200_000).page(4_000_000)})
    errors = fetch_all(web, ["/"] * 6, timeout=0.4)
    assert all("too slow" in str(error) for error in errors)
    assert len(web.hits) == 6


def test_large_pages_take_turns_in_memory(web, monkeypatch):
    size, reserved, reserve = 500_000, [], line.Line.reserve

    def noting(self, *arguments):
        granted = reserve(self, *arguments)
        reserved.append(self._reserved if granted else None)
        return granted

    monkeypatch.setattr(limits, "LARGE_BODIES_BYTES", 4 * size)
    monkeypatch.setattr(line.Line, "reserve", noting)
    web.add("a.test", {"/": Bucket(5_000_000).page(size)})
    replies = fetch_all(web, ["/"] * 12, timeout=20)
    assert all(isinstance(reply, Reply) and reply.body == b"x" * size for reply in replies)
    assert None in reserved
    assert max(filter(None, reserved)) == 4 * size

"""The client against sloppy HTTP, on both event loops."""

import asyncio
import gzip
import random
import socket
import threading
import zlib
from ipaddress import ip_address

import brotli
import pytest
import uvloop

from aggregator.net.addresses import AddressGuard
from aggregator.net.client import HttpClient
from aggregator.net.messages import FetchError, Query, Refused
from aggregator.net.network import Network
from aggregator.net.resolver import GuardedResolver
from aggregator.urls import parse_url
from tests.support.web import raw

BODY = random.Random(0).randbytes(3000).hex().encode()
ZIPPED = gzip.compress(BODY)
LENGTH = f"Content-Length: {len(BODY)}"
GZIP = "Content-Encoding: gzip"

WHOLE = {
    "length-twice": raw(BODY, LENGTH, LENGTH),
    "two-lengths": raw(BODY, "Content-Length: 5", LENGTH),
    "length-is-no-number": raw(BODY, "Content-Length: many"),
    "line-end-after-the-body": raw(BODY + b"\r\n", LENGTH),
    "odd-names": raw(BODY, "X Powered By: PHP", "名字: 1"),
    "many-headers": raw(BODY, *(f"Set-Cookie: a{n}=1" for n in range(1000))),
    "long-header": raw(BODY, "Link: " + "x" * 90_000),
    "x-gzip": raw(ZIPPED, "Content-Encoding: x-gzip"),
    "junk-after-gzip": raw(ZIPPED + b"<!-- cached -->", GZIP),
    "gzip-in-two": raw(gzip.compress(BODY[:9]) + gzip.compress(BODY[9:]), GZIP),
    "gzip-too-short-a-length": raw(ZIPPED, GZIP, "Content-Length: 100"),
    "deflate": raw(zlib.compress(BODY), "Content-Encoding: deflate"),
    "bare-deflate": raw(zlib.compress(BODY, wbits=-15), "Content-Encoding: deflate"),
    "brotli": raw(brotli.compress(BODY), "Content-Encoding: br"),
    "no-encoding": raw(BODY, "Content-Encoding: UTF-8"),
}
BROKEN = {
    "too-long-a-length": raw(BODY, "Content-Length: 9999"),
    "too-short-a-length": raw(BODY, "Content-Length: 100"),
    "no-last-chunk": raw(b"%x\r\n%s\r\n" % (len(BODY), BODY), "Transfer-Encoding: chunked"),
    "half-a-gzip": raw(ZIPPED[:2000], GZIP),
    "half-a-brotli": raw(brotli.compress(BODY)[:2000], "Content-Encoding: br"),
}


def with_client(web, use, run=asyncio.run, guard=None):
    async def main():
        checks = guard or AddressGuard(["127.0.0.1/32"], lambda _: False)
        client = HttpClient(checks, 20, True, [web.dns_server])
        try:
            return await use(client)
        finally:
            await client.close()

    return run(main())


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run])
def test_sloppy_answers_are_read_and_broken_ones_marked(web, run):
    web.add("a.test", {f"/{name}": answer for name, answer in (WHOLE | BROKEN).items()})

    async def use(client):
        for name in WHOLE | BROKEN:
            reply = await client.send(Query(parse_url(web.url("a.test", f"/{name}"))))
            if name in WHOLE:
                assert (reply.body, reply.truncated) == (BODY, False), name
            else:
                assert reply.truncated and reply.broken, name
                assert reply.body[:1000] == BODY[:1000], name

    with_client(web, use, run)


def test_fetching_on_the_default_loop_of_windows_by_simulation(web, monkeypatch):
    class Proactor(asyncio.SelectorEventLoop):
        """pycurl refuses a loop of this name."""

    async def main():
        async with Network(["127.0.0.1/32"], [web.dns_server]).fetcher(lambda _: False) as fetcher:
            return await fetcher.fetch(Query(parse_url(web.url("a.test"))))

    monkeypatch.setattr(asyncio, "ProactorEventLoop", Proactor, raising=False)
    web.add("a.test", {"/": "hello"})
    with asyncio.Runner(loop_factory=Proactor) as runner:
        assert runner.run(main()).body == b"hello"


def test_a_header_can_not_hold_another(web):
    web.site("a.test")
    query = Query(parse_url(web.url("a.test")), headers={"A": "1\r\nB: 2"})
    with pytest.raises(FetchError, match="does not allow"):
        with_client(web, lambda client: client.send(query))
    assert not web.hits


def test_a_reused_connection_is_judged_by_its_own_address(web):
    web.site("a.test")
    named = [True]
    query = Query(parse_url(web.url("a.test")))

    async def use(client):
        await client.send(query)
        # The name moves to a permitted address, while the connection to the old one stays open.
        named.clear()
        client._resolver._recent["a.test"] = (float("inf"), [ip_address("127.0.0.2")])
        with pytest.raises(Refused, match=r"127\.0\.0\.1"):
            await client.send(query)

    with_client(web, use, guard=AddressGuard(["127.0.0.2/32"], lambda _: bool(named)))
    assert len(web.hits) == 1


def test_the_system_resolves_names_and_slow_ones_hold_up_no_other(monkeypatch):
    release, usual = threading.Event(), socket.getaddrinfo

    def getaddrinfo(host, *args, **options):  # stands in for a source in nsswitch.conf
        if host != b"printer":
            release.wait()
        return usual("127.0.0.1", *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)

    async def main():
        resolver = GuardedResolver(AddressGuard(["127.0.0.1/32"], lambda _: False))
        slow = asyncio.gather(*(resolver.addresses(f"s{n}.test", 80) for n in range(100)))
        await asyncio.sleep(0)
        assert await resolver.addresses("printer", 80) == [ip_address("127.0.0.1")]
        release.set()
        await slow

    asyncio.run(main())

"""SOCKS, ALL_PROXY, and the contact in the User-Agent."""

import asyncio
import select
import socket
import threading
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest
from scrapy.settings import Settings

from aggregator import config
from aggregator.errors import InputError
from aggregator.net.messages import NotListening, Query
from aggregator.net.network import Network
from aggregator.urls import parse_url
from tests.support.web import page


class Socks(StreamRequestHandler):
    """Asks for a login, and leads every name to the test's web."""

    def handle(self):
        read, write = self.rfile.read, self.wfile.write
        read(read(2)[1])
        write(b"\x05\x02")
        login = read(read(2)[1]), read(read(1)[0])
        write(b"\x01\x00")
        host = read(read(1)[0]).decode() if read(4)[3] == 3 else socket.inet_ntoa(read(4))
        self.server.asked.append((login, host))
        with socket.create_connection(("127.0.0.1", int.from_bytes(read(2)))) as far:
            self.server.ports.add(far.getsockname()[1])
            write(b"\x05\x00\x00\x01" + bytes(6))
            other = {far: self.request, self.request: far}
            while data := (ready := select.select(other, [], [])[0][0]).recv(2**16):
                other[ready].sendall(data)


@pytest.fixture
def socks():
    with ThreadingTCPServer(("127.0.0.1", 0), Socks) as server:
        server.asked, server.ports, server.daemon_threads = [], set(), True
        server.url = f"socks5://me:p%40w@127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("variable", ["ALL_PROXY", "http_proxy"])
def test_a_crawl_goes_through_socks_and_gives_its_contact(web, project, socks, variable):
    project.environment |= {variable: socks.url, "AGGREGATOR_CONTACT": "我 (me@a.test)"}
    web.addresses |= {"far.test": None, "inside.test": "127.0.0.2"}
    web.site("a.test", "far.test", "inside.test")
    web.site("far.test")
    project.crawl("a.test")
    assert set(project.sites) == {"a.test", "far.test"}
    assert set(socks.asked) == {((b"me", b"p@w"), host) for host in ("127.0.0.1", "far.test")}
    for hit in web.hits:
        assert "Proxy-Authorization" not in hit.headers
        assert hit.headers["User-Agent"].endswith("topic) (+%E6%88%91 %28me@a.test%29)")


def test_a_rendered_page_never_goes_direct(web, project, socks, chromium):
    ports = []
    script = f"new WebSocket('ws://a.test:{web.port}/socket'); fetch('/data').then(r => r.text()).then(t => app.innerHTML = t)"
    web.add("a.test", {
        "/": page("甲", f'<div id="app"></div><script>{script}</script>'),
        "/data": lambda request: ports.append(request.client_address[1]) or "<p>围棋</p>",
    })  # fmt: skip
    project.environment["all_proxy"] = socks.url
    project.crawl("a.test")
    assert "围棋" in project.words("a.test")
    assert set(ports) <= socks.ports
    assert not web.asked(path="/socket")


def test_a_fetch_outside_a_crawl_fails_rather_than_go_direct(web, monkeypatch):
    async def main():
        async with Network(["127.0.0.1/32"], [web.dns_server]).fetcher(lambda _: False) as fetcher:
            await fetcher.fetch(Query(parse_url(web.url("a.test"))))

    web.site("a.test")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("all_proxy", f"socks5h://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(NotListening, match="can't connect to the proxy"):
            asyncio.run(main())
    assert not web.hits


def test_a_contact_is_one_line():
    with pytest.raises(InputError, match="AGGREGATOR_CONTACT must be one line"):
        config.network(Settings({"AGGREGATOR_CONTACT": "me\r\nCookie: 1"}))

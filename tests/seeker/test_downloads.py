"""Files that rows name, from a real server to a real folder."""

import asyncio
import gzip
import os
import time
import tracemalloc
import zlib
from dataclasses import replace

import brotli
import pytest

from aggregator import limits
from aggregator.errors import StorageError
from aggregator.net.network import Network
from aggregator.seeker.downloads import Downloads
from aggregator.seeker.file_link import FileLink
from aggregator.seeker.file_store import FileStore
from aggregator.seeker.harvest import Harvest
from aggregator.seeker.session import Session
from aggregator.seeker.variables import Variables
from aggregator.urls import parse_url
from tests.support.web import Answer, page, raw, redirect

PDF = b"%PDF-1.7 one"


def file(body=PDF, kind="application/pdf", **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Answer(body, headers={"Content-Type": kind, **named})


class Shelf:
    def __init__(self, web, folder):
        self.web, self.folder = web, folder
        self.store = FileStore(folder, "shop")
        self.network = Network(["127.0.0.1/32"], [web.dns_server])
        self.variables = Variables(["token"], {"token": "s3cret!pass"})

    def link(self, path, host="a.test"):
        return FileLink(parse_url(self.web.url(host, path)), parse_url(self.web.url("a.test")))

    def fill(self, *values):
        rows = [Harvest("", "", fields={"v": value}) for value in values]

        async def run():
            async with self.network.fetcher(lambda url: False) as fetcher:
                session = Session(fetcher, {}, self.variables, [self.link("/").url])
                await Downloads(self.store, self.variables).fetch_for(rows, session)

        asyncio.run(run())
        return rows

    def get(self, routes):
        self.web.add("a.test", routes)
        return self.fill(*map(self.link, routes))

    def read(self, row):
        assert row.error is None
        return (self.folder / row.fields["v"]).read_bytes()

    @property
    def files(self):
        return [path for path in self.folder.rglob("*") if path.is_file()]


@pytest.fixture
def shelf(web, tmp_path):
    return Shelf(web, tmp_path)


def test_each_address_is_downloaded_once_and_a_list_keeps_its_places(shelf, web):
    web.add("a.test", {"/a/x.pdf": file(), "/b/X.pdf": file(b"%PDF two")})
    a, b, gone = map(shelf.link, ["/a/x.pdf", "/b/X.pdf", "/gone.pdf"])
    one, many, text = shelf.fill(a, [b, None, gone, a], str(a))
    second, empty, failed, first = many.fields["v"]
    assert shelf.read(one) == PDF
    assert (empty, failed, first) == (None, None, one.fields["v"])
    assert second.lower() != first.lower()
    assert (shelf.folder / second).read_bytes() == b"%PDF two"
    assert many.error == f"{gone}: HTTP 404"
    assert text.fields["v"] == a
    assert len(web.asked(path="/a/x.pdf")) == 1


def test_a_file_goes_through_the_session(shelf, web):
    web.addresses["inner.test"] = "127.0.0.2"
    web.add("a.test", {"/robots.txt": "User-agent: *\nDisallow: /no", "/real.pdf": file()})
    moved, forbidden, private = shelf.get(
        {
            "/get": Answer(status=302, headers={"Location": "/real.pdf", "Set-Cookie": "k=v"}),
            "/no.pdf": file(),
            "/in.pdf": redirect(web.url("inner.test", "/x.pdf")),
        }
    )
    assert shelf.read(moved) == PDF
    assert moved.fields["v"].startswith("shop.files/real-")
    headers = web.asked(path="/real.pdf")[0].headers
    assert (headers["Cookie"], headers["Referer"]) == ("k=v", web.url("a.test"))
    assert "robots.txt" in forbidden.error
    assert "not a public address" in private.error


def test_names_are_readable_and_safe(shelf):
    def offered(text, kind="application/pdf"):
        return file(kind=kind, Content_Disposition=f"attachment; {text}")

    def in_bytes(encoding):
        return offered(f'filename="{"招标 公告.pdf".encode(encoding).decode("latin-1")}"')

    cases = {
        "/1": (offered("filename=a.pdf; filename*=UTF-8''%E6%8A%A5%E5%91%8A.pdf"), "报告.pdf"),
        "/2": (in_bytes("utf-8"), "招标-公告.pdf"),
        "/3": (in_bytes("gbk"), "招标-公告.pdf"),
        "/4": (offered("filename=%E6%8A%A5%E5%91%8A(1).PDF"), "报告-1.pdf"),
        "/5": (offered('filename="../../x/../evil.pdf"'), "evil.pdf"),
        "/6": (offered('filename="CON.a:b.pdf"'), "CON-a-b.pdf"),
        "/7": (offered(f"filename={'%E9%95%BF' * 300}.pdf"), "长" * 33 + ".pdf"),
        "/8": (offered('filename=".."'), "file.pdf"),
        "/9": (offered("filename*=nonsense''a.pdf"), "a.pdf"),
        "/10": (offered('filename="s3cret!pass.pdf"'), "file.pdf"),
        "/..%2F..%5Cup.pdf": (file(), "up.pdf"),
        "/%B1%A8%B8%E6.pdf": (file(), "报告.pdf"),
        "/get.php?id=1": (file(kind="text/html"), "get.pdf"),
        "/1706.03762v7": (file(), "1706-03762v7.pdf"),
        "/photo": (file(b"RIFF\0", "image/webp"), "photo.webp"),
        "/src.tar.gz": (file(b"\x1f\x8b", "application/gzip"), "src.tar.gz"),
        "/blob": (file(b"\0\1", "application/octet-stream"), "blob.bin"),
    }
    rows = shelf.get({path: answer for path, (answer, _) in cases.items()})
    for row, (_, name) in zip(rows, cases.values(), strict=True):
        stem, _, suffix = name.partition(".")
        assert shelf.read(row)
        assert row.fields["v"][: -len(suffix) - 18] == f"shop.files/{stem}"
        assert row.fields["v"].endswith(f".{suffix}")


def test_what_is_not_the_file_is_null_and_leaves_nothing(shelf, monkeypatch):
    monkeypatch.setattr(limits, "SAVED_FILE_BYTES", 100_000)
    large, zipped = b"\0" * 100_001, gzip.compress(PDF)
    cases = {
        "/declared": (file(large), "larger than 100,000 bytes"),
        "/undeclared": (raw(large), "larger than"),
        "/gzip": (file(gzip.compress(large), Content_Encoding="gzip"), "larger than"),
        "/br": (file(brotli.compress(large), Content_Encoding="br"), "larger than"),
        "/short": (raw(PDF, "Content-Length: 99"), "broke off"),
        "/long": (raw(PDF, "Content-Length: 5"), "longer than"),
        "/chunks": (raw(b"4\r\n%PDF\r\n", "Transfer-Encoding: chunked"), "broke off"),
        "/cut": (file(zipped[:-6], Content_Encoding="gzip"), "broke off"),
        "/part": (Answer(PDF, 206, {"Content-Range": "bytes 0-11/99"}), "only a part"),
        "/unasked": (Answer(status=304), "HTTP 304"),
        "/empty": (file(b""), "empty"),
        "/page.pdf": (file(page("Shop", "Welcome")), "a web page"),
        "/bare.pdf": ("文件不存在", "a web page"),
        "/wait.html": (page("Just a moment..."), "a bot challenge"),
        "/error.html": (page("404 Not Found"), "an error page"),
        "/login.html": (page("Shop", "<form><input type=password></form>"), "a login page"),
        "/json.pdf": (file('{"code": 401}', "application/json"), "a message"),
    }
    rows = shelf.get({path: answer for path, (answer, _) in cases.items()})
    for row, (_, reason) in zip(rows, cases.values(), strict=True):
        assert row.fields["v"] is None
        assert reason in row.error
    assert not shelf.files


def test_files_that_look_like_pages_or_come_compressed_are_kept(shelf):
    table, text = b"<table><tr><td>1</table>", page("Minutes", "We met.").encode()
    noise = os.urandom(50_000) + b"\0" * 900_000
    cases = {
        "/export": (file(table, "text/html", Content_Disposition="inline; filename=a.xls"), table),
        "/minutes.html": (Answer(text), text),
        "/rows.csv": (Answer("a,b"), b"a,b"),
        "/gzip": (file(gzip.compress(noise) * 2, Content_Encoding="gzip"), noise * 2),
        "/br": (file(brotli.compress(noise, quality=1), Content_Encoding="br"), noise),
        "/deflate": (file(zlib.compress(noise, wbits=-15), Content_Encoding="deflate"), noise),
        "/a.tgz": (file(archive := gzip.compress(PDF), Content_Encoding="gzip"), archive),
    }
    rows = shelf.get({path: answer for path, (answer, _) in cases.items()})
    assert list(map(shelf.read, rows)) == [content for _, content in cases.values()]


def test_memory_stays_flat(shelf):
    large = b"\0" * 2**25
    routes = {"/plain": file(large), "/gzip": file(gzip.compress(large), Content_Encoding="gzip")}
    shelf.get({"/first": file(b"\0", "image/png")})  # whatever is loaded once
    tracemalloc.start()
    try:
        rows = shelf.get(routes)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < len(large) / 8
    assert all(shelf.read(row) == large for row in rows)


def test_a_file_may_outlast_the_timeout_while_it_keeps_coming(shelf, web, monkeypatch):
    piece = b"\0" * limits.SAVED_FILE_BYTES_PER_TIMEOUT

    def slow(request):
        raw(b"")(request)
        for _ in range(15):
            request.wfile.write(piece)
            time.sleep(0.1)

    def stalled(request):
        raw(PDF)(request)
        web.stall(request)

    shelf.network = replace(shelf.network, timeout=0.8)
    steady, stopped = shelf.get({"/slow": slow, "/stalled": stalled})
    assert shelf.read(steady) == piece * 15
    assert "stopped before its end" in stopped.error
    monkeypatch.setattr(limits, "SAVED_FILE_SECONDS", 0.2)
    assert "too slow" in shelf.get({"/endless": slow})[0].error


def test_a_later_run_asks_only_for_what_may_have_changed(shelf, web, monkeypatch):
    def tagged(request):
        if request.headers["If-None-Match"] == version:
            return Answer(status=304)
        return file(PDF + version.encode(), ETag=version)

    version, routes = "1", {"/tagged": tagged, "/plain": file()}
    first = [row.fields for row in shelf.get(routes)]
    assert [row.fields for row in shelf.get(routes)] == first
    assert web.asked(path="/tagged")[1].headers["If-None-Match"] == "1"
    assert len(web.asked(path="/plain")) == 1

    monkeypatch.setattr(limits, "FILE_FRESH_HOURS", 0)
    version, routes["/plain"] = "2", file(b"%PDF new")
    rows = shelf.get(routes)
    assert [row.fields for row in rows] == first
    assert list(map(shelf.read, rows)) == [PDF + b"1", PDF]  # the run may yet fail
    shelf.get(routes)
    shelf.store.commit()
    assert list(map(shelf.read, rows)) == [PDF + b"2", b"%PDF new"]

    assert shelf.get({"/plain": raw(PDF, "Content-Length: 99")})[0].error
    assert shelf.read(rows[1]) == b"%PDF new"
    (shelf.folder / first[0]["v"]).unlink()
    assert shelf.read(shelf.get(routes)[0]) == PDF + b"2"


def test_a_folder_that_cannot_be_written_fails_the_run(shelf):
    (shelf.folder / "shop.files").write_text("in the way")
    with pytest.raises(StorageError, match="can't write"):
        shelf.get({"/x.pdf": file()})

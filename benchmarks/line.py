"""Crawl healthy sites over a slow line, or slow sites over a fast one, all on Linux's loopback.

python -m benchmarks.line --megabits 4
python -m benchmarks.line --sites 1000 --kilobytes 4000 --seconds-per-page 1
"""

import argparse
import asyncio
import json
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

from aggregator.system import affordable_connections
from benchmarks.harness import crawl_command, output_of

PORT = 18080
PIECES_PER_PAGE = 50


class Server:
    """Sends every page piece by piece, through one token bucket."""

    def __init__(self, size: int, megabits: float, seconds_per_page: float) -> None:
        page = f"{' ' * 60}<p>围棋的布局与官子。<!--".encode().ljust(size - 3) + b"-->"
        self._page = memoryview(page)
        self._seconds_per_byte = 8 / (megabits * 1e6) if megabits else 0.0
        self._pause = seconds_per_page / PIECES_PER_PAGE
        self._free_at = 0.0

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, asyncio.CancelledError):
            while b"/robots.txt" in await reader.readuntil(b"\r\n\r\n"):
                writer.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
            size = len(self._page)
            writer.write(
                b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n"
                b"Content-Length: %d\r\n\r\n" % size
            )
            # A page of its own for each site, or the crawl would take them for a login page.
            title = f"<title>{writer.get_extra_info('sockname')[0].replace('.', '号')}</title>"
            writer.write(head := title.encode())
            step = size // PIECES_PER_PAGE
            for start in range(len(head), size, step):
                now = time.monotonic()
                self._free_at = max(self._free_at, now) + step * self._seconds_per_byte
                await asyncio.sleep(max(self._free_at - now, self._pause))
                writer.write(self._page[start : start + step])
                await writer.drain()


async def measure(options: argparse.Namespace, folder: Path) -> None:
    affordable_connections(options.sites)
    size = options.kilobytes * 1000
    hosts = [f"127.1.{n // 250}.{n % 250 + 1}" for n in range(options.sites)]
    server = Server(size, options.megabits, options.seconds_per_page)
    seeds = ",".join(f"http://{host}:{PORT}/" for host in hosts)
    crawl = crawl_command(folder, f"-aseeds={seeds}", "-amax_sites=0")
    listener = await asyncio.start_server(server.serve, hosts, PORT)
    said = await asyncio.to_thread(output_of, sys.executable, "-m", "benchmarks.measure", *crawl)
    listener.close()
    result = json.loads(said)
    result["listed"] = len((folder / "sites.jsonl").read_bytes().splitlines())
    skipped = (folder / "skipped.jsonl").read_bytes().splitlines()
    result["skipped"] = Counter(json.loads(line)["reason"] for line in skipped)
    if options.megabits:
        result["line_seconds"] = options.sites * size * 8 / (options.megabits * 1e6)
    print(json.dumps(result))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=400)
    parser.add_argument("--kilobytes", type=int, default=100, help="of each page")
    parser.add_argument("--megabits", type=float, default=0, help="a second, for all together")
    parser.add_argument("--seconds-per-page", type=float, default=0)
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()

"""How long `scrapy serve` takes to give a search's page, in a directory of 100,000 sites."""

import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import product
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from aggregator.models.narrowing import Narrowing
from aggregator.store.db.database import FILE_NAME, Database
from aggregator.store.directory.listings import count_listed, passages_of
from aggregator.store.directory.refiling import refile_if_due
from aggregator.store.directory.search_index import catch_up
from aggregator.text.document import visible_text
from benchmarks.filling import crawl_samples, fill
from benchmarks.harness import ROOT, parser

QUERIES = [
    *"机器学习,學習,摄影,python,C++,python 爬虫,我们,博客,猫,的,the".split(","),
    *("量子 咖啡", "没有这个词"),
    # Many sites have their parts, and few side by side.
    *("这个是", "python的", "的的是", "的文的"),
]
NARROWED_QUERIES = ["机器学习", "python", "的", "这个是"]
NARROWINGS = [
    Narrowing(language="en"),
    Narrowing(subject="food"),
    Narrowing(active_days=1),  # no site
    Narrowing(subject="programming", kind="blog", language="zh", active_days=1000),
]
_REPEATS = 5
_DRAWN = 100
_SLOW_MS = 50
_KINDS = {"sites": {}, "posts": {"posts": "1"}}


@contextmanager
def serving(location: Path | str) -> Iterator[HTTPConnection]:
    with tempfile.TemporaryDirectory() as folder:
        settings = [f"-sAGGREGATOR_OUTPUT={folder}"]
        if isinstance(location, Path):
            Path(folder, FILE_NAME).symlink_to(location.resolve())
        else:
            settings.append(f"-sAGGREGATOR_DATABASE={location}")
        command = [sys.executable, "-m", "scrapy", "serve", "--port=0", *settings]
        with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            try:
                (address,) = re.findall("http://([^/]+)", server.stdout.readline())
                yield HTTPConnection(address)
            finally:
                server.terminate()


def measure(server: HTTPConnection, **asked: str) -> float:
    """The median in milliseconds."""
    times = []
    for _ in range(_REPEATS):
        started = time.perf_counter()
        server.request("GET", f"/search?{urlencode(asked)}")
        (response := server.getresponse()).read()
        times.append(time.perf_counter() - started)
        assert response.status == 200, asked
    return median(times) * 1000


def drawn_phrases(db: Database) -> list[str]:
    """Two to six Chinese characters each, from anywhere in the sites' texts."""
    sites = [site for (site,) in db.rows("SELECT site FROM listings ORDER BY site LIMIT 300")]
    text = "\n".join(map(visible_text, passages_of(db, sites).values()))
    chance = random.Random(0)
    runs = chance.sample(re.findall("[一-鿿]{6}", text), _DRAWN)
    return [run[: chance.randint(2, 6)] for run in runs]


def report(location: Path | str, shared: Path, sites: int) -> None:
    with Database(location) as db:
        if not count_listed(db):
            refile_if_due(db)  # while it is empty, or the server would start by filing every site
            fill(db, crawl_samples(shared), sites)
        catch_up(db)
        posts = db.value("SELECT count(*) FROM posts")
        print(f"{db.driver.name}\n{count_listed(db):10,} sites {posts:11,} posts")
        phrases = drawn_phrases(db)
    with serving(location) as server:
        for narrowing, query in [
            *product([Narrowing()], QUERIES),
            *product(NARROWINGS, NARROWED_QUERIES),
        ]:
            asked = {"q": query, **narrowing.parameters}
            times = (f"{measure(server, **asked, **kind):6.1f} ms" for kind in _KINDS.values())
            print(*times, *asked.values(), flush=True)
        for name, kind in _KINDS.items():
            drawn = {phrase: measure(server, q=phrase, **kind) for phrase in phrases}
            slow = [f"{phrase} {ms:.0f}" for phrase, ms in drawn.items() if ms >= _SLOW_MS]
            print(f"{_DRAWN} phrases, {name}: median {median(drawn.values()):.0f} ms. Slow:", *slow)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sites", type=int, default=100_000)
    arguments.add_argument(
        "--database",
        action="append",
        help="a SQLite file or a PostgreSQL URL, which is filled if it is empty, and is kept."
        " Give it again for each other one. Without it, a temporary file is filled",
    )
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.database or [str(Path(folder, FILE_NAME))]:
            report(name if "://" in name else Path(name), options.shared, options.sites)


if __name__ == "__main__":
    main()

"""Time and memory against the peers, and against ourselves on larger and harder webs."""

import json
import sqlite3
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.harness import MEASURE, crawl_command, in_test_web, output_of, parser


class Web(NamedTuple):
    size: int
    is_live: bool = False
    """With TLS, latency and feeds."""

    @property
    def seed(self) -> str:
        return "https://s0.test/" if self.is_live else "http://s0.test/"


LIVE, PLAIN = Web(2000, is_live=True), Web(2000)


class Result(NamedTuple):
    seconds: float
    processor: float
    megabytes: float
    sites: int

    def __str__(self) -> str:
        time = f"{self.seconds:6.1f} s {self.processor:6.1f} processor s"
        return f"{time} {self.megabytes:5.0f} MB {self.sites:7,} sites"

    def against(self, other: "Result") -> str:
        time, processor, memory = (
            ours / theirs for ours, theirs in zip(self[:3], other, strict=False)
        )
        return f"{self}   {time:.2f}× the time, {processor:.2f}× processor, {memory:.2f}× memory"


class Bench:
    def __init__(self, shared: Path, work: Path, peers_python: str, rounds: int) -> None:
        self.shared, self.work, self.peers_python, self.rounds = shared, work, peers_python, rounds
        self._numbers = count()
        self._log = work / "requests.log"
        self.folder_of = cache(self._grow)
        self.healthy = cache(lambda: self.ours(PLAIN))

    def _grow(self, web: Web) -> Path:
        folder, shared = self.work / f"web{next(self._numbers)}", self.shared
        grow = [shared / "testweb/grow", shared / "blogs/sites"]
        if web.is_live:
            sites = shared / "sites"
            grow = [shared / "testweb/grow-blogs", sites / "sites", sites / "manifest.json"]
        output_of(sys.executable, *grow, web.size, folder)
        return folder

    def new_output(self) -> Path:
        return self.work / f"output{next(self._numbers)}"

    def measure(self, web: Web, command: list[str], lines: Path) -> Result:
        self._log.unlink(missing_ok=True)
        options = ["--live", f"--log={self._log}"] if web.is_live else []
        printed = in_test_web(self.shared, self.folder_of(web), [*MEASURE, *command], *options)
        return Result(**json.loads(printed), sites=lines.read_bytes().count(b"\n"))

    def statuses(self) -> Counter[str]:
        """Of the last run on the live web, without robots.txt."""
        requests = map(str.split, self._log.read_text().splitlines())
        return Counter(status for *_, path, status in requests if path != "/robots.txt")

    def ours(self, web: Web, *words: str, output: Path | None = None) -> Result:
        """The plain web has no feeds, so there we look for no posts."""
        output = output or self.new_output()
        usual = [f"-aseeds={web.seed}", f"-amax_sites={web.size}"]
        usual += [] if web.is_live else ["-aposts=0"]
        return self.measure(web, crawl_command(output, *usual, *words), output / "sites.jsonl")

    def peer(self, name: str, web: Web) -> Result:
        script = str(self.shared / f"testweb/peers/{name}.py")
        lines = self.new_output().with_suffix(".jsonl")
        words = [script, web.seed, str(lines)]
        if name.endswith("_scrapy"):
            words = ["-m", "scrapy", "runspider", script, f"-aseed={web.seed}", f"-O{lines}"]
        # Away from the checkout, whose settings would become the peer's.
        return self.measure(web, ["env", "-C", str(self.work), self.peers_python, *words], lines)

    @contextmanager
    def with_file(self, every: int, name: str, content: str) -> Iterator[None]:
        paths = [self.folder_of(PLAIN) / f"s{n}.test" / name for n in range(every - 1, 2000, every)]
        for path in paths:
            path.write_text(content)
        yield
        for path in paths:
            path.unlink()


def medians(rounds: list[list[Result]]) -> list[Result]:
    """Of each crawler, given a run of each in every round."""
    return [Result(*map(median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]


def against_peers(bench: Bench, web: Web, *names: str) -> None:
    ours, *others = medians(
        [[bench.ours(web), *(bench.peer(n, web) for n in names)] for _ in range(bench.rounds)]
    )
    print(f"aggregator       {ours}   median of {bench.rounds}")
    for name, result in zip(names, others, strict=True):
        print(f"{name:16} {result.against(ours)}")


def live(bench: Bench) -> None:
    against_peers(bench, LIVE, "feeds_scrapy")


def revisit(bench: Bench) -> None:
    output = bench.new_output()
    first = bench.ours(LIVE, "-amax_sites=0", output=output)  # so that none is left for the next
    print(f"first visit      {first}   answers: {dict(bench.statuses())}")
    again = bench.ours(LIVE, "-amax_sites=0", "-arefresh_days=0", output=output)
    print(f"revisit          {again.against(first)}   answers: {dict(bench.statuses())}")


def plain(bench: Bench) -> None:
    against_peers(bench, PLAIN, "plain_scrapy", "plain_crawlee")


def scale(bench: Bench) -> None:
    print(f"ten times larger {bench.ours(Web(10 * PLAIN.size)).against(bench.healthy())}")


def queue(bench: Bench) -> None:
    results = []
    for waiting in (0, 1_000_000):
        output = bench.new_output()
        bench.ours(PLAIN, "-amax_sites=20", output=output)
        with closing(sqlite3.connect(output / "aggregator.db")) as db, db:
            db.executemany(
                "INSERT INTO sites (domain, home, state, depth, priority)"
                " VALUES (?, ?, 'queued', 9, 9)",
                ((f"w{n}.test", f"http://w{n}.test/") for n in range(waiting)),
            )
        results.append(bench.ours(PLAIN, "-amax_sites=10", output=output))
    print(f"a million queued {results[1].against(results[0])}")


def stalls(bench: Bench) -> None:
    healthy = bench.healthy()
    with bench.with_file(5, "_nginx.conf", "limit_rate 1;"):
        result = bench.ours(PLAIN)
    print(
        f"1 in 5 stalls    {result}   {result.seconds - healthy.seconds:+.0f} s on the healthy web"
    )


def crowd(bench: Bench) -> None:
    healthy = bench.healthy()
    with bench.with_file(2, "_address", "127.1.250.1"):
        print(f"half share an IP {bench.ours(PLAIN).against(healthy)}")


def browser(bench: Bench) -> None:
    never = bench.ours(PLAIN, "-sAGGREGATOR_RENDER=never")
    print(f"with a browser   {bench.healthy().against(never)} of rendering turned off")


def workers(bench: Bench) -> None:
    rounds = [
        [bench.ours(Web(5000), "-aworkers=2"), bench.peer("plain_scrapy", Web(5000))]
        for _ in range(bench.rounds)
    ]
    ours, theirs = medians(rounds)
    each = ", ".join(f"{plain.seconds / two.seconds:.2f}×" for two, plain in rounds)
    print(f"two workers      {ours}   median of {bench.rounds}")
    print(f"plain_scrapy     {theirs.against(ours)}   (by round: {each})")


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (live, revisit, plain, scale, queue, stalls, crowd, browser, workers)
}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument(
        "--peers-python", default=sys.executable, type=lambda p: str(Path(p).absolute())
    )
    arguments.add_argument("--rounds", type=int, default=3)
    arguments.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(options.shared, Path(work), options.peers_python, options.rounds)
        for name in options.only:
            PARTS[name](bench)
            sys.stdout.flush()


if __name__ == "__main__":
    main()

"""Time and memory against the peers, and against ourselves on larger and harder webs."""

import json
import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.harness import crawl_command, in_test_web, output_of, parser

SEED = "http://s0.test/"


class Result(NamedTuple):
    seconds: float
    processor: float
    megabytes: float
    sites: int

    def __str__(self) -> str:
        time = f"{self.seconds:6.1f} s {self.processor:6.1f} processor s"
        return f"{time} {self.megabytes:5.0f} MB {self.sites:7,} sites"

    def against(self, other: "Result") -> str:
        time, memory = self.seconds / other.seconds, self.megabytes / other.megabytes
        return f"{self}   {time:.2f}× the time, {memory:.2f}× the memory"


class Bench:
    def __init__(self, shared: Path, work: Path, peers_python: str, rounds: int) -> None:
        self.shared, self.work, self.peers_python, self.rounds = shared, work, peers_python, rounds
        self._numbers = count()
        self.web = cache(self._grow)
        self.healthy = cache(lambda: self.ours(2000))

    def _grow(self, size: int) -> Path:
        folder = self.work / f"web{size}"
        output_of(
            sys.executable, self.shared / "testweb/grow", self.shared / "blogs/sites", size, folder
        )
        return folder

    def new_output(self) -> Path:
        return self.work / f"output{next(self._numbers)}"

    def measure(self, size: int, command: list[str], lines: Path) -> Result:
        measured = [sys.executable, "-m", "benchmarks.measure", *command]
        figures = json.loads(in_test_web(self.shared, self.web(size), measured))
        return Result(**figures, sites=lines.read_bytes().count(b"\n"))

    def ours(self, size: int, *words: str, output: Path | None = None) -> Result:
        output = output or self.new_output()
        command = crawl_command(output, f"-aseeds={SEED}", f"-amax_sites={size}", *words)
        return self.measure(size, command, output / "sites.jsonl")

    def peer(self, name: str, size: int) -> Result:
        script, lines = (
            str(self.shared / f"testweb/peers/{name}.py"),
            self.new_output().with_suffix(".jsonl"),
        )
        words = [script, SEED, str(lines)]
        if name == "plain_scrapy":
            words = ["-m", "scrapy", "runspider", script, f"-aseed={SEED}", f"-O{lines}"]
        # Away from the checkout, whose settings would become the peer's.
        return self.measure(size, ["env", "-C", str(self.work), self.peers_python, *words], lines)

    @contextmanager
    def with_file(self, every: int, name: str, content: str) -> Iterator[None]:
        paths = [self.web(2000) / f"s{n}.test" / name for n in range(every - 1, 2000, every)]
        for path in paths:
            path.write_text(content)
        yield
        for path in paths:
            path.unlink()


def medians(rounds: list[list[Result]]) -> list[Result]:
    """Of each crawler, given a run of each in every round."""
    return [Result(*map(median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]


def peers(bench: Bench) -> None:
    names = ("plain_scrapy", "plain_crawlee")
    ours, *others = medians(
        [[bench.ours(2000), *(bench.peer(n, 2000) for n in names)] for _ in range(bench.rounds)]
    )
    print(f"aggregator       {ours}   median of {bench.rounds}")
    for name, result in zip(names, others, strict=True):
        print(f"{name:16} {result.against(ours)}")


def scale(bench: Bench) -> None:
    output = bench.new_output()
    first = bench.ours(20_000, "-amax_sites=19990", output=output)
    print(f"ten times larger {first.against(bench.healthy())}")
    before = {path: path.stat().st_mtime_ns for path in (output / "keywords").iterdir()}
    more = bench.ours(20_000, "-amax_sites=10", output=output)
    pages = list((output / "keywords").iterdir())
    written = sum(before.get(path) != path.stat().st_mtime_ns for path in pages)
    print(f"ten more sites   {more}   {written:,} of {len(pages):,} topic pages written")


def queue(bench: Bench) -> None:
    results = []
    for waiting in (0, 1_000_000):
        output = bench.new_output()
        bench.ours(2000, "-amax_sites=20", output=output)
        with closing(sqlite3.connect(output / "aggregator.db")) as db, db:
            db.executemany(
                "INSERT INTO sites (domain, home, state, depth, priority)"
                " VALUES (?, ?, 'queued', 9, 9)",
                ((f"w{n}.test", f"http://w{n}.test/") for n in range(waiting)),
            )
        results.append(bench.ours(2000, "-amax_sites=10", output=output))
    print(f"a million queued {results[1].against(results[0])}")


def stalls(bench: Bench) -> None:
    healthy = bench.healthy()
    with bench.with_file(5, "_nginx.conf", "limit_rate 1;"):
        result = bench.ours(2000)
    print(
        f"1 in 5 stalls    {result}   {result.seconds - healthy.seconds:+.0f} s on the healthy web"
    )


def crowd(bench: Bench) -> None:
    healthy = bench.healthy()
    with bench.with_file(2, "_address", "127.1.250.1"):
        print(f"half share an IP {bench.ours(2000).against(healthy)}")


def browser(bench: Bench) -> None:
    never = bench.ours(2000, "-sAGGREGATOR_RENDER=never")
    print(f"with a browser   {bench.healthy().against(never)} of rendering turned off")


def workers(bench: Bench) -> None:
    rounds = [
        [bench.ours(5000, "-aworkers=2"), bench.peer("plain_scrapy", 5000)]
        for _ in range(bench.rounds)
    ]
    ours, theirs = medians(rounds)
    each = ", ".join(f"{plain.seconds / two.seconds:.2f}×" for two, plain in rounds)
    print(f"two workers      {ours}   median of {bench.rounds}")
    print(f"plain_scrapy     {theirs.against(ours)}   (by round: {each})")


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part for part in (peers, scale, queue, stalls, crowd, browser, workers)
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

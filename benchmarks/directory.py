"""What a small change costs in a large directory, and how large its static site is."""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from aggregator.store.db.database import FILE_NAME, Database
from aggregator.store.directory.search_index import catch_up
from benchmarks import first_search
from benchmarks.filling import Sample, crawl_samples, fill
from benchmarks.harness import MEASURE, crawl_command, in_test_web, output_of, parser

_ROUNDS = 5


def scrapy(output: Path, *words: str) -> dict[str, float]:
    command = [sys.executable, "-m", "scrapy", *words, f"-sAGGREGATOR_OUTPUT={output}"]
    return dict(json.loads(output_of(*MEASURE, *command)))


def report(name: str, runs: list[dict[str, float]]) -> float:
    seconds, processor, megabytes = (median(run[key] for run in runs) for key in runs[0])
    print(
        f"  {name:16} {seconds:6.2f} s {processor:6.2f} processor s {megabytes:5.0f} MB", flush=True
    )
    return seconds


def changes(shared: Path, output: Path, samples: list[Sample], size: int) -> float:
    """Returns the seconds that a star takes."""
    output.mkdir()
    with Database(output / FILE_NAME) as db:
        fill(db, samples, size)
        catch_up(db)
    print(f"{size:,} sites")
    for name in ("jsonl", "markdown"):
        report(f"export {name}", [scrapy(output, "export", name)])
    starred = [f"s{size * n // _ROUNDS}.test" for n in range(_ROUNDS)]
    star = report("a star", [scrapy(output, "curate", "star", site) for site in starred])
    crawls = [
        crawl_command(output, f"-aseeds={sample.record['url']}", "-adepth=0", "-amax_sites=1")
        for sample in samples[:_ROUNDS]
    ]
    runs = [in_test_web(shared, shared / "sites/sites", [*MEASURE, *crawl]) for crawl in crawls]
    report("one more site", list(map(json.loads, runs)))
    return star


def static_site(output: Path) -> None:
    report("export html", [scrapy(output, "export", "html")])
    sizes = [path.stat().st_size for path in (output / "html").rglob("*") if path.is_file()]
    print(f"  {len(sizes):,} files of {sum(sizes) / 10**6:.0f} MB in all")
    first_search.report(output / "html")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sites", type=int, nargs="+", default=[2000, 20_000, 50_000])
    options = arguments.parse_args()
    samples, stars = crawl_samples(options.shared), []
    for size in options.sites:
        with tempfile.TemporaryDirectory() as work:
            stars.append(changes(options.shared, Path(work, "output"), samples, size))
            print(f"  A star takes {stars[-1] / stars[0]:.2f}× as long as at {options.sites[0]:,}.")
            if size == max(options.sites):
                static_site(Path(work, "output"))


if __name__ == "__main__":
    main()

"""How long a search takes in a directory of 100,000 sites, made of shuffled real passages."""

import random
import tempfile
import time
from pathlib import Path
from statistics import median

from aggregator.store.db.database import Database
from aggregator.store.directory import listings
from aggregator.store.directory.search import search
from aggregator.store.directory.search_index import catch_up
from aggregator.text.document import prose
from benchmarks.harness import parser, sample_sites

QUERIES = [
    *"机器学习,學習,摄影,python,C++,python 爬虫,我们,博客,猫,的,量子 咖啡,没有这个词".split(","),
    *("这个是", "python的"),  # many sites have their parts, and few have them side by side
]
_LINES_PER_SITE = 30


def fill(db: Database, blogs: Path, sites: int) -> None:
    samples, choose = sample_sites(blogs), random.Random(0)
    keywords = [keyword for record, _ in samples for keyword in record["keywords"]]
    lines = [line for _, document in samples for line in prose(document.passages).split("\n")]
    with db.transaction():
        for number in range(sites):
            record = choose.choice(samples)[0].copy()
            record["domain"], record["keywords"] = f"s{number}.test", choose.sample(keywords, 10)
            text = "\n".join(choose.sample(lines, _LINES_PER_SITE))
            listings.save_unvisited(db, record, text)
    catch_up(db)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sites", type=int, default=100_000)
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder, Database(Path(folder, "db")) as db:
        fill(db, options.shared / "blogs/sites", options.sites)
        for query in QUERIES:
            times = []
            for _ in range(5):
                started = time.perf_counter()
                hits = search(db, query)
                times.append(time.perf_counter() - started)
            print(f"{median(times) * 1000:6.1f} ms  {len(hits):2} shown  {query}", flush=True)


if __name__ == "__main__":
    main()

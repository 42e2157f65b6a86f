"""How long a search takes in a directory of 100,000 sites, made of shuffled real passages."""

import random
import tempfile
import time
from pathlib import Path
from statistics import median

from aggregator.store import listings
from aggregator.store.database import Database
from aggregator.store.search import search
from aggregator.store.search_index import catch_up
from aggregator.text.analyzer import Analyzer
from aggregator.text.document import PageText, Zone, prose
from aggregator.text.markup import parse_html
from aggregator.text.words import Tokenizer
from benchmarks.harness import parser

QUERIES = "机器学习,學習,摄影,python,C++,python 爬虫,我们,博客,猫,的,量子 咖啡,没有这个词".split(
    ","
)
_LINES_PER_SITE = 30


def fill(db: Database, blogs: Path, sites: int) -> None:
    documents = [parse_html(path.read_text("utf-8")) for path in sorted(blogs.glob("*/index.html"))]
    analyzer, choose = Analyzer(Tokenizer()), random.Random(0)
    keywords = [k for d in documents for k in analyzer.analyze(d.title, d.text).keywords]
    lines = [line for document in documents for line in prose(document.text).split("\n")]
    with db.transaction():
        for number in range(sites):
            like = choose.choice(documents)
            record = listings.Site(
                domain=f"s{number}.test",
                url=f"http://s{number}.test/",
                title=like.title,
                description=like.description,
                language="zh",
                keywords=choose.sample(keywords, 10),
                title_words=[],
                links=[],
                feeds=[],
                depth=0,
                found_on=None,
                fetched_at="",
                starred=False,
                note="",
            )
            text = "\n".join(choose.sample(lines, _LINES_PER_SITE))
            listings.save_unvisited(db, record, PageText.of([(Zone.BODY, text)]))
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

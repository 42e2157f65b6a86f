"""Fill a database with many sites, each shuffled together from a crawl of the saved real ones."""

import random
import tempfile
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from aggregator.models.post import Post, last_posted
from aggregator.models.site import Site
from aggregator.store.db.database import FILE_NAME, Database
from aggregator.store.directory import listings, posts
from aggregator.text.document import Passage
from aggregator.text.keywords import Keyword
from benchmarks.harness import crawl_command, in_test_web, parser

_RARE_TOPICS = 3  # of a site's ten. Most of a real directory's topics have one site.
_LINKS = 10
_BATCH = 1000
_FIRST_DAY, _DAYS = date(2015, 1, 1), 3650


class Sample(NamedTuple):
    record: Site
    passages: list[Passage]
    posts: list[Post]


def crawl_samples(shared: Path) -> list[Sample]:
    with tempfile.TemporaryDirectory() as folder:
        seeds = f"-aseeds={shared / 'sites/seeds.txt'}"
        command = crawl_command(Path(folder), seeds, "-adepth=0", "-sAGGREGATOR_RENDER=never")
        in_test_web(shared, shared / "sites/sites", command)
        with Database(Path(folder, FILE_NAME)) as db:
            ids = [site for (site,) in db.rows("SELECT site FROM listings")]
            records, passages = listings.records_of(db, ids), listings.passages_of(db, ids)
            samples = [Sample(records[i], passages[i], posts.of_site(db, i)) for i in ids]
    return sorted(samples, key=lambda sample: sample.record["domain"])


class Shuffler:
    """Makes sites as large as the samples, with passages, posts and topics from all of them."""

    def __init__(self, samples: list[Sample], seed: int = 0) -> None:
        self._samples, self._chance = samples, random.Random(seed)
        self._passages = [passage for sample in samples for passage in sample.passages]
        self._posts = [post for sample in samples for post in sample.posts]
        self._keywords = [one for sample in samples for one in sample.record["keywords"]]

    def site(self, domain: str, links: list[str]) -> Sample:
        model, some = self._chance.choice(self._samples), self._chance.sample
        written = [self._post(post, domain) for post in some(self._posts, len(model.posts))]
        record = model.record.copy()
        record["domain"], record["url"] = domain, f"https://{domain}/"
        record["links"], record["last_posted"] = links, last_posted(written)
        record["keywords"] = self._topics()
        return Sample(record, some(self._passages, len(model.passages)), written)

    def _post(self, model: Post, domain: str) -> Post:
        """With an address and a day of its own, or its copies would compress to nothing."""
        url = f"https://{domain}/posts/{self._chance.getrandbits(64):x}/"
        day = _FIRST_DAY + timedelta(self._chance.randrange(_DAYS))
        return model | {"domain": domain, "url": url, "date": day.isoformat()}

    def _topics(self) -> list[Keyword]:
        topics = self._chance.sample(self._keywords, 10)
        for place in range(_RARE_TOPICS):
            word = topics[place]["word"] + self._chance.choice(self._keywords)["word"]
            topics[place] = topics[place] | {"word": word}
        distinct = {topic["word"].lower(): topic for topic in topics}
        return sorted(distinct.values(), key=lambda topic: -topic["score"])


def fill(db: Database, samples: list[Sample], count: int) -> None:
    """They are s0.test, s1.test and so on, and are not yet in the search index."""
    shuffler, chance, ids = Shuffler(samples), random.Random(0), []
    for start in range(0, count, _BATCH):
        with db.transaction():
            for number in range(start, min(start + _BATCH, count)):
                domain = f"s{number}.test"
                linked = chance.sample(range(number), min(_LINKS, number))
                record, passages, written = shuffler.site(domain, [f"s{n}.test" for n in linked])
                listings.save_unvisited(db, record, passages)
                ids.append(site := db.value("SELECT id FROM sites WHERE domain = ?", domain))
                posts.save(db, site, written, len(written))
                links = [(site, ids[n]) for n in linked]
                db.run_many("INSERT INTO links (source, target) VALUES (?, ?)", links)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument(
        "database", help="a new file, or the URL of an empty PostgreSQL database"
    )
    arguments.add_argument("sites", type=int)
    options = arguments.parse_args()
    location = options.database if "://" in options.database else Path(options.database)
    with Database(location) as db:
        fill(db, crawl_samples(options.shared), options.sites)


if __name__ == "__main__":
    main()

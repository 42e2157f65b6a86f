"""Topics, and the sites under each."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from aggregator.store.db.database import Database, Row
from aggregator.text.lexicon import topic_key
from aggregator.text.topic_names import names_of

_BEST_FIRST = "coalesce(starred, 0) DESC, score DESC, domain"


class Topic(NamedTuple):
    key: str
    word: str
    sites: int


def any_stale(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM stale_topics LIMIT 1"))


def take_stale(db: Database) -> None:
    """Set aside the changes so far. Later ones wait for the next export."""
    db.run("UPDATE stale_topics SET taken = 1 WHERE taken = 0")


def taken(db: Database) -> Iterator[tuple[str, str | None, dict[int, str]]]:
    """Each changed topic's key, its last name, and the word of each site under it, best first."""
    rows = db.stream(
        "SELECT topic, topics.word, filings.site, filings.word"
        " FROM (SELECT DISTINCT topic FROM stale_topics WHERE taken = 1) AS changed"
        " LEFT JOIN topics USING (topic) LEFT JOIN filings USING (topic)"
        " LEFT JOIN sites ON id = filings.site LEFT JOIN curation ON curation.site = id"
        f" ORDER BY topic, {_BEST_FIRST}"
    )
    for (key, name), filed in groupby(rows, itemgetter(0, 1)):
        yield key, name, {site: word for _, _, site, word in filed if site}


def mark_all_stale(db: Database) -> None:
    db.run("INSERT INTO stale_topics (topic) SELECT topic FROM topics")


def mark_fresh(db: Database) -> None:
    db.run("DELETE FROM stale_topics WHERE taken = 1")


def count(db: Database, key: str) -> Topic:
    """A topic as it stands now."""
    spellings = db.rows("SELECT count(*), word FROM filings WHERE topic = ? GROUP BY word", key)
    return Topic(key, _name(key, spellings), sum(sites for sites, _ in spellings))


def of_words(key: str, words: Collection[str]) -> Topic:
    """`words` has the one that each of its sites uses."""
    spellings: list[Row] = [(sites, word) for word, sites in Counter(words).items()]
    return Topic(key, _name(key, spellings), len(words))


def _name(key: str, spellings: list[Row]) -> str:
    """The first of its names that any site uses, so that it does not swing with the majority."""
    if len(spellings) == 1:
        return str(spellings[0][1])
    used = {topic_key(word): word for _, word in sorted(spellings)}
    for name in [*map(topic_key, names_of(key)), key]:
        if name in used:
            return str(used[name])
    return str(max(spellings, default=(0, ""))[1])


def count_all(db: Database) -> None:
    """Count every topic anew, and have its page written again."""
    keys = db.rows("SELECT DISTINCT topic FROM filings")
    db.run("DELETE FROM topics")
    remember(db, [count(db, key) for (key,) in keys])
    mark_all_stale(db)


def remember(db: Database, topics: list[Topic]) -> None:
    with db.transaction():
        db.run_many("DELETE FROM topics WHERE topic = ?", [(topic.key,) for topic in topics])
        kept = [topic for topic in topics if topic.sites]
        db.run_many("INSERT INTO topics (topic, word, sites) VALUES (?, ?, ?)", kept)


def largest(db: Database, limit: int) -> list[Topic]:
    rows = db.rows(
        "SELECT topic, word, sites FROM topics ORDER BY sites DESC, topic LIMIT ?", limit
    )
    return [Topic(*row) for row in rows]


def words(db: Database) -> Iterator[str]:
    return (word for (word,) in db.stream("SELECT word FROM topics"))


def total(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM topics"))


def sites_under(db: Database, key: str, limit: int | None = None, offset: int = 0) -> list[Row]:
    """The id and domain of each: starred ones, then the best."""
    part = f" LIMIT {limit:d} OFFSET {offset:d}" if limit else ""
    return db.rows(
        "SELECT site, domain FROM filings JOIN sites ON id = site LEFT JOIN curation USING (site)"
        f" WHERE topic = ? ORDER BY {_BEST_FIRST}{part}",
        key,
    )

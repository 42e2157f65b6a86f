"""Filing under one key, whatever a topic is called."""

import pytest
from itemadapter import ItemAdapter

from aggregator.export.directory import Directory
from aggregator.items import site_record
from aggregator.store.db.database import FILE_NAME, Database
from aggregator.store.directory import listings, topics
from aggregator.store.directory.curate import curate
from aggregator.store.directory.refiling import refile_if_due
from aggregator.store.directory.similar import similar_sites
from aggregator.text.lexicon import topic_key


@pytest.fixture
def db(tmp_path):
    with Database(tmp_path / FILE_NAME) as db:
        yield db


def add(db, domain, *keywords):
    record = site_record(ItemAdapter({"url": f"http://{domain}/", "keywords": list(keywords)}))
    listings.save_unvisited(db, record, "")


def pages(db):
    Directory(db, db.location.parent).refresh()
    return {path.stem for path in db.location.parent.glob("keywords/*.md")}


def test_one_page_with_a_steady_name(db):
    add(db, "a.test", "Golang")
    assert pages(db) == {"Golang"}
    add(db, "b.test", "Go语言")
    add(db, "c.test", "Go语言", "Go")
    assert pages(db) == {"Golang"}
    assert topics.largest(db, 5) == [("golang", "Golang", 3)]
    assert [other.site["domain"] for other in similar_sites(db, 1)] == ["b.test", "c.test"]


def test_curation_by_another_name(db):
    add(db, "a.test", "旅行", "js")
    curate(db, "a.test", "remove-topic", "Travel")
    curate(db, "a.test", "add-topic", "JavaScript")
    assert [keyword["word"] for keyword in next(listings.records(db))["keywords"]] == ["JavaScript"]
    assert pages(db) == {"JavaScript"}


def test_sites_filed_under_older_keys(db, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(listings, "topic_of", topic_key)
        add(db, "a.test", "js", "travel", "Orchids", "陶艺")
        add(db, "b.test", "JavaScript")
        curate(db, "b.test", "add-topic", "music")
        curate(db, "a.test", "remove-topic", "陶艺")
        assert pages(db) == {"js", "JavaScript", "travel", "Orchids", "music"}
    refile_if_due(db)
    assert topics.count(db, "旅行").sites == 1
    assert topics.largest(db, 1) == [("javascript", "JavaScript", 2)]
    assert pages(db) == {"JavaScript", "travel", "Orchids", "music"}
    refile_if_due(db)
    assert not topics.any_stale(db)

"""Under which other names a search finds a topic."""

import pytest

from aggregator.store.directory import synonyms
from aggregator.store.directory.rerank import rerank
from aggregator.store.directory.search import search
from aggregator.text.analyzer import Analyzer
from aggregator.text.lexicon import Lexicon
from aggregator.text.words import Tokenizer
from tests.support.searchable import add_site


@pytest.fixture
def db(project):
    project.output.mkdir()
    with project.database() as db:
        yield db


def found(db, query):
    return {hit.site["domain"].removesuffix(".test") for hit in search(db, query)}


def test_a_name_with_another_sense_counts_only_as_a_topic(db):
    add_site(db, "ops", text="A novel way of running a server")
    add_site(db, "runner", "Running", "novels")
    add_site(db, "zh", text="我喜欢跑步")
    assert found(db, "跑步") == {"runner", "zh"}
    assert found(db, "小说") == {"runner"}
    assert found(db, "running") == {"ops", "runner", "zh"}


def test_a_name_with_another_sense_in_a_title_files_no_site():
    analysis = Analyzer(Tokenizer()).analyze("Running Postgres", "Postgres")
    assert analysis.title_words == ["Postgres"]


def test_the_users_synonyms_count_until_a_rerank_without_them(db):
    add_site(db, "a", text="The kiln")
    add_site(db, "b", text="陶艺")
    add_site(db, "c", text="Stoneware")
    rerank(db, Analyzer(Tokenizer(Lexicon(synonyms={"kiln": "pottery", "stoneware": "陶艺"}))))
    synonyms.remember(db, {})  # as a crawl with no list does
    assert found(db, "kilns") == found(db, "陶艺") == {"a", "b", "c"}
    rerank(db, Analyzer(Tokenizer()))
    assert found(db, "kiln") == {"a"}

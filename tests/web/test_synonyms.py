"""A keeper's synonyms name a topic wherever one is typed."""

from aggregator.store.directory import synonyms
from aggregator.store.directory.curate import curate
from tests.support.serving import api, fill, serving


def test_a_synonym_adds_removes_and_opens_its_topic(project):
    fill(
        project,
        {"domain": "a.test", "words": ["银盐"]},
        {"domain": "b.test"},
        {"domain": "c.test", "words": ["银盐"]},
    )
    with project.database() as db:
        synonyms.remember(db, {"菲林": "银盐"})
        curate(db, "b.test", "add-topic", "菲林")
        curate(db, "c.test", "remove-topic", "菲林")
    with serving(project) as address:
        found = api(address, "/topic/%E8%8F%B2%E6%9E%97")
    assert found["word"] == "银盐"
    assert {site["domain"] for site in found["sites"]} == {"a.test", "b.test"}

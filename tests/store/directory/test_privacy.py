"""The names of hidden sites, in what is said of other sites."""

from aggregator.store.directory import listings, privacy
from aggregator.store.directory.curate import curate
from tests.support.serving import fill


def test_a_folder_is_hidden_with_its_host_unless_it_is_listed(project):
    kept = ["h.test/~own", "oh.test/x", "h.test.example/x"]
    site = {"domain": "a.test", "links": ["h.test", "h.test/~gone", "h.test/x/y", *kept]}
    fill(project, site, {"domain": "h.test"}, {"domain": "h.test/~own"})
    with project.database() as db:
        before = listings.records_of(db, [1, 2])
        curate(db, "h.test", "hide")
        assert next(listings.records(db))["links"] == kept
        assert next(listings.kept_records(db))["links"] == kept
        assert listings.records_of(db, [1])[1]["links"] == kept
        assert privacy.unless_hidden(db, before[1])["links"] == kept
        assert privacy.unless_hidden(db, before[2]) is None

"""Telling the sites from the topic."""

import pytest

from aggregator.errors import InputError
from aggregator.store.directory import listings
from aggregator.store.directory.curate_words import sites_and_topic
from tests.support.serving import fill


def test_a_site_that_is_not_listed_is_no_topic(project):
    fill(project, {"domain": "a.com"}, {"domain": "down.com"}, {"domain": "asp.net", "depth": 1})
    with project.database() as db:
        listings.unlist(db, 2)
        listings.unlist(db, 3)
        for word in ("down.com", "https://typo.com/", "www.typo.com"):
            with pytest.raises(InputError, match="a site, or part of the topic"):
                sites_and_topic(db, ["a.com", word])
        assert sites_and_topic(db, ["a.com", "asp.net"]) == (["a.com"], "asp.net")

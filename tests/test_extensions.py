import logging

import pytest
from scrapy import Spider

from aggregator.extensions import ThriftyLogFormatter


@pytest.mark.parametrize(("level", "is_logged"), [(logging.DEBUG, True), (logging.INFO, False)])
def test_an_item_is_logged_only_if_a_handler_would_show_it(level, is_logged, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(logging.root, "handlers", [logging.NullHandler(level)])
        line = ThriftyLogFormatter().scraped({"a": 1}, None, Spider("any"))
    assert (line is not None) == is_logged

"""Which of a robots.txt's groups is ours."""

import pytest

from aggregator import __version__
from aggregator.net.messages import Reply
from aggregator.net.robots import ForbiddenByRobots, Robots
from aggregator.urls import parse_url

URL = parse_url("https://a.test/")


def robots(groups, agent="Aggregator"):
    text = "".join(f"User-agent: {name}\r\n{rule}\r\n\r\n" for name, rule in groups.items())
    return Robots(Reply(URL, 200, {}, text.encode()), agent)


@pytest.mark.parametrize(
    "groups",
    [
        {"Scrapy": "Disallow: /"},
        {"*": "Allow: /", "scrapy/2.11 (+https://scrapy.org)": "Disallow: /"},
        {f"Aggregator/{__version__}": "Disallow: /", "Scrapy": "Allow: /"},
        {"Aggregator": "Disallow: /private", "Aggregator/9 # any version": "Disallow: /"},
        {"Aggregator Pro": "Allow: /", "Scrapy": "Disallow: /"},
    ],
)
def test_turned_away(groups):
    with pytest.raises(ForbiddenByRobots, match=r"forbidden by robots\.txt"):
        robots(groups).check(URL)


@pytest.mark.parametrize(
    ("groups", "agent"),
    [
        ({"Scrapy": "Disallow: /", "Aggregator": "Disallow:\nCrawl-delay: 2"}, "Aggregator"),
        ({"*": "Disallow: /", "Scrapy": "Crawl-delay: 2"}, "Aggregator"),
        ({"*": "Crawl-delay: 2", "Scrapy-Redis": "Disallow: /", "NewsAggregator": "Disallow: /"}, "Aggregator"),
        ({"Scrapy": "Disallow: /", "MyBot": "Crawl-delay: 2"}, "MyBot/1.0"),
    ],
)  # fmt: skip
def test_let_in(groups, agent):
    rules = robots(groups, agent)
    rules.check(URL)
    assert rules.delay == 2

"""Our `scrapy` commands. Scrapy imports them all at every start, so heavy imports wait."""

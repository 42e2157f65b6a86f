"""The spiders, which fit the crawl and the plan runner into Scrapy."""

"""The breadth-first walk from site to site. Free of Scrapy."""

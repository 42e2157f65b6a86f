"""Crawl the web around a blog into a keyword directory, or scrape a site by a JSON plan."""

__version__ = "0.1.0"

"""Polite, guarded HTTP. Free of Scrapy."""

"""Plans from a page: proposed, learnt from typed values, or clicked together. Free of Scrapy."""

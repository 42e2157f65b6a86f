"""The plain data that the crawl, the store and the exports share."""

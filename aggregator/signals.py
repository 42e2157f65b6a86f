"""Our own Scrapy signals."""

export_failed = object()
"""The files or the database could not be written. Argument: `error`."""

site_read = object()
"""A site is about to go through the pipelines. Arguments: `item` and `claim`."""

"""Our own Scrapy signals."""

export_failed = object()
"""The files or the database could not be written. Argument: `error`."""

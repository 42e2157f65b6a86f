"""The feeds that sites announce, for a feed reader."""

from collections.abc import Iterator

from aggregator.export.labels import starred_title, summary, tags
from aggregator.export.markup import attributes, web_address
from aggregator.export.ownership import MARK
from aggregator.store.db.database import Database
from aggregator.store.directory import listings


def opml_lines(db: Database) -> Iterator[str]:
    yield (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {MARK} -->\n'
        '<opml version="2.0">\n  <head><title>Aggregator</title></head>\n  <body>\n'
    )
    for site in listings.records(db):
        for feed in filter(web_address, site["feeds"]):
            outline = attributes(
                type="rss",
                text=starred_title(site),
                title=starred_title(site),
                xmlUrl=feed,
                htmlUrl=web_address(site["url"]),
                description=summary(site),
                category=tags(site),
            )
            yield f"    <outline{outline}/>\n"
    yield "  </body>\n</opml>\n"

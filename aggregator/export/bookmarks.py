"""The bookmark file that every browser imports."""

from collections.abc import Iterator

from aggregator.export.labels import starred_title, summary, tags
from aggregator.export.markup import attributes, escape, web_address
from aggregator.export.ownership import MARK
from aggregator.store.db.database import Database
from aggregator.store.directory import listings


def bookmark_lines(db: Database) -> Iterator[str]:
    yield (
        f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<!-- {MARK} -->\n"
        '<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">\n'
        "<TITLE>Bookmarks</TITLE>\n<H1>Bookmarks</H1>\n"
        "<DL><p>\n    <DT><H3>Aggregator</H3>\n    <DL><p>\n"
    )
    for site in listings.records(db):
        if url := web_address(site["url"]):
            link = f"<A{attributes(HREF=url, TAGS=tags(site))}>{escape(starred_title(site))}</A>"
            yield f"        <DT>{link}\n"
            if about := summary(site):
                yield f"        <DD>{escape(about)}\n"
    yield "    </DL><p>\n</DL><p>\n"

"""The links between listed sites, for Gephi, Cytoscape or NetworkX."""

from collections.abc import Iterator

from aggregator.export.labels import topic_words
from aggregator.export.markup import attributes, escape, web_address
from aggregator.export.ownership import MARK
from aggregator.models.site import Site
from aggregator.store.db.database import Database
from aggregator.store.directory import exporting, listings

_TYPES = {
    "label": "string",
    "url": "string",
    "description": "string",
    "language": "string",
    "topic": "string",
    "topics": "string",
    "depth": "int",
    "starred": "boolean",
    "note": "string",
}


def graphml_lines(db: Database) -> Iterator[str]:
    yield (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {MARK} -->\n'
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    )
    for name, kind in _TYPES.items():
        yield f'  <key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n'
    yield '  <graph id="sites" edgedefault="directed">\n'
    yield from map(_node, listings.records(db))
    for source, target in exporting.links(db):
        yield f"    <edge{attributes(source=source, target=target)}/>\n"
    yield "  </graph>\n</graphml>\n"


def _node(site: Site) -> str:
    words = topic_words(site)
    values = {
        "label": site["title"] or site["domain"],
        "url": web_address(site["url"]),
        "description": site["description"],
        "language": site["language"],
        "topic": words[0] if words else "",
        "topics": " | ".join(words),
        "depth": str(site["depth"]),
        "starred": str(site["starred"]).lower(),
        "note": site["note"],
    }
    data = "".join(
        f'<data key="{key}">{escape(text)}</data>' for key, text in values.items() if text
    )
    return f"    <node{attributes(id=site['domain'])}>{data}</node>\n"

"""An index that searches Chinese with the server's built-in analysis alone."""

from typing import Any

from aggregator.export.characters import simplified_characters

OWNER = {"written_by": "aggregator"}
_TEXT = {"type": "text", "analyzer": "characters_and_pairs", "search_analyzer": "pairs"}
_KEYWORD = {"type": "keyword", "ignore_above": 2048}


def index_definition() -> dict[str, Any]:
    def analyzer(cjk_filter: str) -> dict[str, object]:
        return {
            "char_filter": ["simplified"],
            "tokenizer": "standard",
            "filter": ["cjk_width", "lowercase", cjk_filter],
        }

    table = [f"{old}=>{new}" for old, new in simplified_characters().items()]
    analysis = {
        "char_filter": {"simplified": {"type": "mapping", "mappings": table}},
        # Single characters are indexed too, so that 猫 finds 熊猫. Longer queries use only pairs.
        "filter": {"with_characters": {"type": "cjk_bigram", "output_unigrams": True}},
        "analyzer": {
            "characters_and_pairs": analyzer("with_characters"),
            "pairs": analyzer("cjk_bigram"),
        },
    }
    exact = ("domain", "url", "language", "title_words", "links", "feeds", "found_on")
    keyword = {"word": _KEYWORD, "count": {"type": "integer"}, "score": {"type": "float"}}
    properties = {
        **dict.fromkeys((*exact, "aggregator_export"), _KEYWORD),
        **dict.fromkeys(("title", "description", "note", "text"), _TEXT),
        "topics": {**_TEXT, "fields": {"keyword": _KEYWORD}},
        "keywords": {"properties": keyword},
        "depth": {"type": "integer"},
        "rendered": {"type": "boolean"},
        "starred": {"type": "boolean"},
        "fetched_at": {"type": "date"},
    }
    return {
        "settings": {"analysis": analysis},
        "mappings": {"_meta": OWNER, "dynamic": False, "properties": properties},
    }

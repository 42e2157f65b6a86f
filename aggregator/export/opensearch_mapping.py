"""An index that searches Chinese with the server's built-in analysis alone."""

from typing import Any

from aggregator.models.site import FIELDS
from aggregator.text.search_terms import simplified_characters

OWNER = {"written_by": "aggregator"}
_TEXT = {"type": "text", "analyzer": "characters_and_pairs", "search_analyzer": "pairs"}
_KEYWORD = {"type": "keyword", "ignore_above": 2048}
_TYPES: dict[object, object] = {
    "text": _TEXT,
    "date": {"type": "date"},
    int: {"type": "integer"},
    float: {"type": "float"},
    bool: {"type": "boolean"},
}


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
    keyword = {"word": _KEYWORD, "count": _TYPES[int], "score": _TYPES[float]}
    properties = {
        **{name: _TYPES.get(f.search_as or f.kind, _KEYWORD) for name, f in FIELDS.items()},
        "keywords": {"properties": keyword},
        "topics": {**_TEXT, "fields": {"keyword": _KEYWORD}},
        "text": _TEXT,
        "aggregator_export": _KEYWORD,
    }
    return {
        "settings": {"analysis": analysis},
        "mappings": {"_meta": OWNER, "dynamic": False, "properties": properties},
    }

"""Bytes to text."""

from w3lib.encoding import html_to_unicode

# What pages and lists most often turn out to be in when they say otherwise, or nothing.
_LIKELY = ("utf-8", "gb18030", "big5hkscs")
_UNKNOWN_TO_CHARDET = ("replacement", "x-user-defined")


def decode(body: bytes, content_type: str = "") -> str:
    """Decode as a browser would, unless chardet finds the declared encoding to be wrong."""
    declared, text = html_to_unicode(content_type, body)
    if declared in _UNKNOWN_TO_CHARDET or (declared == "utf-8" and "\ufffd" not in text):
        return text
    import chardet  # 34 MB, which a crawl of UTF-8 pages is spared

    found = chardet.detect(
        body,
        max_bytes=len(body) + 1,
        prefer_superset=True,
        include_encodings={declared, *_LIKELY},
        no_match_encoding=declared,
    )
    return html_to_unicode(f"text/html; charset={found['encoding'] or declared}", body)[1]

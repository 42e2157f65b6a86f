"""Telling a file from a page or a message that stands in its place."""

import re

from aggregator.encoding import decode
from aggregator.net.messages import BadPage, Reply, media_type
from aggregator.seeker.file_names import address_name, offered_name, split_name, suffix_of_content
from aggregator.text.markup import parse_html
from aggregator.text.notices import objection_to
from aggregator.urls import Url

HEAD_BYTES = 64 * 2**10

_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s++|(?><\?xml.*?>)|(?><!--.*?-->))*+"
    rb"<(?:!doctype\s+html|html|head|body|script|meta|title|h1|div|p|form|table|br|center)[\s/>]",
    re.IGNORECASE | re.DOTALL,
)
_PASSWORD_INPUT = re.compile(rb"<input\s[^<>]*type\s*=\s*[\"']?password", re.IGNORECASE)
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_PAGE_TYPES = ("text/html", "application/xhtml+xml")
_MESSAGE_TYPES = ("text/plain", "text/xml", "application/xml", "application/json")
_PAGE_SUFFIXES = (".html", ".htm", ".shtml", ".xhtml")
_OFFICE_SUFFIXES = (".doc", ".xls")  # many sites export these as HTML
_OFFICE_TYPES = ("application/msword", "application/vnd.ms-excel")
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".md", ".json", ".xml", ".svg")
_BINARY_SUFFIX = re.compile(r"\.(?:pdf|png|jpe?g|gif|webp|zip|rar|7z|docx|xlsx|pptx|mp[34]|epub)")


def check_file(url: Url, reply: Reply, head: bytes) -> None:
    """Raise BadPage unless what `url` gave, which starts with `head`, is the file itself."""
    if not head:
        raise BadPage("the answer is empty")
    if suffix_of_content(head):
        return
    kind, offered = media_type(reply.content_type), offered_name(reply)
    suffix = split_name(offered or address_name(url))[1]
    is_html = bool(_HTML.match(head))
    if not is_html and _BINARY.search(head):
        return
    if is_html or (kind in _PAGE_TYPES and suffix not in _TEXT_SUFFIXES):
        if _PASSWORD_INPUT.search(head):
            raise BadPage("a login page came in place of the file")
        document = parse_html(decode(head, reply.content_type), with_entries=False)
        objection = objection_to(document)
        if objection and objection.cause != "spam" and objection.reason.startswith("a"):
            raise BadPage(f"{objection.reason} came in place of the file")
        is_page = suffix in _PAGE_SUFFIXES and (offered or reply.url.path == url.path)
        is_export = kind in _OFFICE_TYPES or (offered and suffix in _OFFICE_SUFFIXES)
        if not (is_page or is_export):
            raise BadPage("a web page came in place of the file")
    elif kind in _MESSAGE_TYPES and _BINARY_SUFFIX.fullmatch(suffix):
        raise BadPage(f"a message ({kind}) came in place of the file")

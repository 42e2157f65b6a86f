"""Whether a page is a shell: empty until its scripts have run."""

from aggregator.text.document import HEAD_ZONES, Document, Zone
from aggregator.text.notices import CHALLENGE, is_notice

_NEXT_TO_NO_TEXT = 40
_NEXT_TO_NO_LINKS = 3
_LITTLE_PROSE = 100


def is_shell(document: Document) -> bool:
    has_many_links = len(document.anchors) >= _NEXT_TO_NO_LINKS
    if not document.has_scripts or (has_many_links and not document.has_empty_mount):
        return False
    shown = [(zone, len(text)) for zone, text in document.passages if zone not in HEAD_ZONES]
    if document.has_empty_mount:  # then a menu and a footer may be there already
        is_empty = sum(size for zone, size in shown if zone is not Zone.CHROME) < _LITTLE_PROSE
    else:
        is_empty = sum(size for _, size in shown) < _NEXT_TO_NO_TEXT
    return is_empty and not is_notice(document, CHALLENGE)  # that is there to keep us out

"""Finding the lines that a theme wrote, where the markup does not say so."""

import re
from collections import defaultdict
from collections.abc import Sequence

from aggregator.text.document import POST_ZONES, Passage, Zone

_STOCK_TAGLINE = re.compile(r"Just another WordPress|又一个 ?WordPress ?站点")
# Every branch starts with a plain character, which lets `re` skip through the text.
_CREDIT = re.compile(
    r"©|Copyright|copyright|Rights [Rr]eserved|rights [Rr]eserved"
    r"|Powered [Bb]y|powered [Bb]y|POWERED BY"
    r"|Theme (?:by|on)|theme (?:by|on)|Hosted (?:by|on)|hosted (?:by|on)"
    r"|Built (?:with|by)|Made (?:with|by)|Generated (?:with|by)"
    r"|ICP[备備证]|网安备|版[权權]所有|强力驱动|由 ?\w+ ?[驱驅][动動]"
    rf"|{_STOCK_TAGLINE.pattern}"
)
_SENTENCE = re.compile(r"[。！？]|\w{3}[.!?](?: |$)")
_LONGEST_CREDIT = 160
_LONGEST_HEADING = 80
_OPENING = 30
_PROSE = (Zone.HEADING, Zone.BODY, Zone.CODE)


def text_by_zone(passages: Sequence[Passage]) -> dict[Zone, str]:
    """Each zone's text, with credits and repeated lines moved to the chrome."""
    if len(passages) == 1 and passages[0][0] is Zone.BODY and _is_all_own(passages[0][1]):
        return dict(passages)  # the quick way, for a plan's rows
    lines: dict[Zone, list[str]] = defaultdict(list)
    for zone, text in passages:
        lines[zone] += text.split("\n")
    if lines.keys() - POST_ZONES == {Zone.BODY} and len(lines) > 1:
        # Only a pipeline's own `text` has posts and no title, and it is taken as it stands.
        return {zone: "\n".join(lines[zone]) for zone in lines}
    if _is_all_chrome(lines):
        lines[Zone.BODY] += lines.pop(Zone.CHROME)
    elif not any(lines.get(zone) for zone in _PROSE):
        for line in lines.pop(Zone.CHROME, ()):
            lines[Zone.BODY if _SENTENCE.search(line) else Zone.CHROME].append(line)
    for zone in (Zone.TITLE, Zone.DESCRIPTION):
        lines[zone] = [_STOCK_TAGLINE.sub("", line) for line in lines[zone]]
    # A line counts once: themes repeat the site's name, each post's title, and its author.
    seen = {*lines.get(Zone.TITLE, ()), *lines.get(Zone.DESCRIPTION, ())}
    kept: dict[Zone, list[str]] = defaultdict(list)
    for zone in _PROSE:
        for line in lines.pop(zone, ()):
            if line in seen or (len(line) <= _LONGEST_CREDIT and _CREDIT.search(line)):
                lines[Zone.CHROME].append(line)
            else:
                seen.add(line)
                # A link around a whole card holds its excerpt as well as its title.
                is_excerpt = zone is Zone.HEADING and len(line) > _LONGEST_HEADING
                kept[Zone.BODY if is_excerpt else zone].append(line)
    lines |= kept
    _drop_repeats_of_the_page(lines, seen)
    return {zone: "\n".join(lines[zone]) for zone in Zone if lines.get(zone)}


def _is_all_own(text: str) -> bool:
    lines = text.split("\n")
    return len(set(lines)) == len(lines) and not _CREDIT.search(text)


def _drop_repeats_of_the_page(lines: dict[Zone, list[str]], seen: set[str]) -> None:
    """The newest posts are on the home page too, where their excerpts may end elsewhere."""
    if Zone.POST_TITLE in lines:
        openings = {line[:_OPENING] for line in seen}
        for zone in (Zone.POST_TITLE, Zone.POST_SUMMARY):
            lines[zone] = [line for line in lines[zone] if line[:_OPENING] not in openings]


def _is_all_chrome(lines: dict[Zone, list[str]]) -> bool:
    """Whether a misleading class name, or an unclosed <nav>, has swallowed the content."""
    prose = sum(len(line) for zone in _PROSE for line in lines.get(zone, ()))
    sentences = sum(len(line) for line in lines.get(Zone.CHROME, ()) if len(line) > 40)
    return sentences > max(200, 5 * prose)

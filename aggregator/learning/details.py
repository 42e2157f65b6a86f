"""The field for a value on a detail page."""

from aggregator.learning.drafts import ADDRESS_ATTRIBUTES, Draft, Field, Pick
from aggregator.learning.labels import label_selector, labelled_text
from aggregator.learning.rows import lineage
from aggregator.learning.selectors import page_selector
from aggregator.learning.traits import choices, tag
from aggregator.learning.trimming import trimming_pattern
from aggregator.seeker.element import Element
from aggregator.seeker.visible import visible_text


def detail_field(pick: Pick) -> Field:
    """By its label if it has one, and else by what the element is called."""
    if not (pick.attribute or pick.every) and (field := labelled_text(pick.node, pick.part)):
        return field
    selector = label_selector(pick.node, every=pick.every) or _unlabelled(pick)
    language = "xpath" if selector.startswith((".", "/")) else "css"
    options: Draft = {"type": "url"} if pick.attribute in ADDRESS_ATTRIBUTES else {}
    if pick.every:
        options["list"] = True
    if pick.attribute not in ("", "href", "src"):
        selector += f"/@{pick.attribute}" if language == "xpath" else f"::attr({pick.attribute})"
    text = visible_text(Element(pick.node))
    if pick.part and (pattern := trimming_pattern(pick.part, text, [])):
        options["regex"] = pattern
    return {language: selector, **options} if options else selector


def _unlabelled(pick: Pick) -> str:
    if pick.every:
        for holder in lineage(pick.node)[-2:-5:-1]:
            if len(list(holder.iterdescendants(tag(pick.node)))) > 1:
                break
        else:
            holder = lineage(pick.node)[-2:][0]
        if not (outer := page_selector(holder)).startswith("."):
            return f"{outer} {choices(pick.node)[0].css}"
    return page_selector(pick.node)

"""The field for a value on a detail page."""

from aggregator.learning.drafts import Field
from aggregator.learning.fields.labels import label_selector, labelled_text
from aggregator.learning.fields.picks import Pick, as_field, with_attribute
from aggregator.learning.fields.trimming import trimming_pattern
from aggregator.learning.markup.elements import lineage, text_of
from aggregator.learning.markup.selectors import page_selector
from aggregator.learning.markup.traits import choices, tag


def detail_field(pick: Pick) -> Field:
    """By its label if it has one, and else by what the element is called."""
    if not (pick.attribute or pick.every) and (field := labelled_text(pick.node, pick.part)):
        return field
    selector = label_selector(pick.node, every=pick.every) or _unlabelled(pick)
    if pick.attribute not in ("", "href", "src"):
        selector = with_attribute(selector, pick.attribute)
    pattern = trimming_pattern(pick.part, text_of(pick.node), []) if pick.part else None
    return as_field(pick, selector, pattern)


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

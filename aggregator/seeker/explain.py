"""Why a plan found nothing."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

from aggregator.seeker.element import Element
from aggregator.seeker.harvest import PageHarvest, Step, narrow
from aggregator.seeker.model import Track
from aggregator.seeker.searcher import with_descendants
from aggregator.seeker.selectors import BadSelector, Selection
from aggregator.seeker.source import Source

_MOST_MISSES = 3
_MOST_COMPARED = 2000


def explain(page: PageHarvest, source: Source) -> list[str]:
    """A line for each track, with the near misses of each that was the first to find nothing."""
    lines = []
    for step in page.steps:
        line = f"  {step.path} {_describe(step.track)}: {len(step.found)} matched"
        if step.unparsed and not step.found:
            language = (step.track.parse or "").upper()
            line += f" ← the first to find none: no {language} in the {len(step.unparsed)} found"
        elif step.track.table and step.found and not step.rows:
            line += " ← but no table there has a line below its header"
        elif step.searched and not step.found:
            hints = "; ".join(_near_misses(step, source))
            line += " ← the first to find none" + (f": {hints}" if hints else "")
        lines.append(line)
    if page.steps and not any(s.track.harvests for s in page.steps):
        lines.append('  No track harvests: give one "recycle": true, or "fields".')
    return lines


def selector_warnings(page: PageHarvest, source: Source) -> Iterator[str]:
    """What looks wrong with a page that did give something."""
    if any(s.track.harvests and not (s.rows if s.track.table else s.found) for s in page.steps):
        yield "\n".join(["A track harvested nothing:", *explain(page, source)])
    for step in page.steps:
        for name in step.track.fields if step.rows else ():
            if all(row.fields and row.fields[name] in (None, []) for row in step.rows):
                yield f"{step.path}: the field {name!r} is empty in every row of the first page."
        follows = step.track.follow
        if follows and step.rows and not any(follow is follows for _, _, follow in page.to_follow):
            yield f"{step.path}: follow.link found no link in any row of the first page."


def _describe(track: Track) -> str:
    if track.parse and not track.searches:
        return f"parse {track.parse}"
    if track.selection:
        return f"`{track.selection.text}`"
    value = "" if track.param_value is None else f'="{track.param_value}"'
    attribute = f" {track.param_name}{value}" if track.param_name.strip() else ""
    return f"<{track.prefix.strip() or '*'}{attribute}>"


def _near_misses(step: Step, source: Source) -> Iterator[str]:
    track = step.track
    in_json = not isinstance(step.searched[0], Element)
    if in_json != (track.jmespath is not None):
        if in_json:
            yield 'the page is JSON, so use jmespath, with "parse": "html" for markup in it'
        else:
            yield 'the page is not JSON; "parse": "json" reads the data in a script'
    elif in_json:
        keys = {key for value in step.searched if isinstance(value, dict) for key in value}
        yield f"the keys here are {', '.join(sorted(keys)[:20]) or 'none'}"
        if any(isinstance(value, list) for value in step.searched):
            yield "`[*]` gives the members of the array here"
    else:
        yield from _selector_misses(step, track.selection) if track.selection else _tag_misses(step)
        if step.searched != [source.root] and (elsewhere := _count_on_page(track, source)):
            yield f'{elsewhere} elsewhere on the page would match after a "reset"'
        elif not step.is_in_parsed and _is_all_scripts(source.root):
            yield 'the page has scripts and almost no text, so try "render": true'


def _is_all_scripts(root: Element) -> bool:
    return len(root.text) < 200 and root.node.find(".//script") is not None


def _count_on_page(track: Track, source: Source) -> int:
    source.searcher.reset()
    narrow(source.searcher, track)
    return len(source.searcher.results)


def _tag_misses(step: Step) -> Iterator[str]:
    tag, name = step.track.prefix.strip(), step.track.param_name.strip()
    elements = list(with_descendants(step.searched))
    tagged = [element for element in elements if tag.lower() in ("", element.tag.lower())]
    if not tagged:
        yield f"there is no {tag}"
        yield from _alike(tag, Counter(element.tag for element in elements), "are")
    else:
        wanted = step.track.param_value
        yield f"no {tag or 'element'} has {name}" + ("" if wanted is None else f" `{wanted}`")
        values = Counter(value for element in tagged if (value := element.attrs.get(name)))
        yield from _alike(wanted or "", values, "have")
    if name:
        value = step.track.param_value
        others = Counter(e.tag for e in elements if value and e.attrs.get(name) == value)
        yield from (f"{count} {other} have it" for other, count in others.most_common(_MOST_MISSES))


def _selector_misses(step: Step, selection: Selection) -> Iterator[str]:
    if "tbody" in selection.text and not any(
        e.tag == "tbody" for e in with_descendants(step.searched)
    ):
        yield "the page has no tbody, which only browsers add"
    if selection.language != "css":
        return
    for cut in reversed(list(re.finditer(r"(?<=[\w\])*])(?=[\s>+~.#\[:])", selection.text))):
        start = Selection(selection.text[: cut.start()], "css")
        try:
            count = len({found for element in step.searched for found in start.apply(element)})
        except BadSelector:  # cut inside brackets
            continue
        if count:
            yield f"{count} match `{start.text}`"
            break
    elements = list(with_descendants(step.searched))
    for mark, attribute in ((r"\.", "class"), ("#", "id")):
        names = Counter(name for e in elements for name in e.attrs.get(attribute, "").split())
        for wanted in re.findall(rf"{mark}([\w-]+)", selection.text):
            if wanted not in names:
                yield f"nothing has {attribute} `{wanted}`"
                yield from _alike(wanted, names, "have")


def _alike(wanted: str, present: Counter[str], verb: str) -> Iterator[str]:
    common = [value for value, _ in present.most_common(_MOST_COMPARED)]
    parts = set(wanted.lower().split())
    near = [value for value in common if parts and parts <= set(value.lower().split())]
    near += get_close_matches(wanted, [value for value in common if len(value) < 200])
    for value in list(dict.fromkeys(near))[:_MOST_MISSES]:
        singular = {"have": "has", "are": "is"}[verb]
        yield f"{present[value]} {singular if present[value] == 1 else verb} `{value[:200]}`"

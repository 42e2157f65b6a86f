"""The report of a health check: Markdown for a GitHub issue, or JSON."""

from collections import Counter
from collections.abc import Sequence

from aggregator import limits
from aggregator.store.directory.checkups import Checkup
from aggregator.strings import one_line, plural, shortened
from aggregator.system import program, timestamp
from aggregator.urls import Url

_ROOM_FOR_HEADINGS = 2000
_SECTIONS = {
    "replaced": "Replaced by something else",
    "closed": "Closed",
    "failing": "Failing",
    "moved": "Moved",
    "unchecked": "Couldn't check",
    "feed": "Broken feed",
    "no link back": "No link back",
    "dormant": "Dormant",
    "ok": "OK",
}


def as_json(checkup: Checkup, *, with_links_back: bool) -> dict[str, object]:
    fields = ["domain", "status", "since", "detail", "last_posted"]
    if with_links_back:
        fields.append("links_back")
    return {name: getattr(checkup, name) for name in fields}


def as_markdown(checkups: Sequence[Checkup], me: Url | None = None) -> str:
    """Trouble comes first, so that it is the healthy sites that a long report leaves out."""
    lines = [f"# Health of {plural(len(checkups), 'site')}, {timestamp()[:10]}", ""]
    lines += _overview(checkups, me)
    room = limits.REPORT_BYTES - _ROOM_FOR_HEADINGS
    for section, heading in _SECTIONS.items():
        if not (sites := [checkup for checkup in checkups if _section(checkup) == section]):
            continue
        lines += ["", f"## {heading} ({len(sites):,})", ""]
        for shown, site in enumerate(sites):
            room -= len((entry := _entry(site)).encode()) + 1
            if room < 0:
                lines.append(
                    f"- {plural(len(sites) - shown, 'site')} left out, to fit a GitHub issue. "
                    f"`{program()} health --json` has them all."
                )
                break
            lines.append(entry)
    return "\n".join(lines) + "\n"


def _overview(checkups: Sequence[Checkup], me: Url | None) -> list[str]:
    counts = Counter("couldn't be checked" if c.is_unchecked else c.status for c in checkups)
    order = [*_SECTIONS, "couldn't be checked"]
    lines = [", ".join(f"{counts[name]:,} {name}" for name in order if counts[name]) or "None"]
    if me:
        links = Counter(checkup.links_back for checkup in checkups)
        lines.append(
            f"Linking back to {_literal(me.likely_site)}: "
            f"{links[True]:,} yes, {links[False]:,} no, {links[None]:,} unknown"
        )
    return [f"{line}." for line in lines]


def _section(checkup: Checkup) -> str:
    if checkup.status not in ("ok", "dormant"):
        return checkup.status
    if checkup.is_unchecked:
        return "unchecked"
    if checkup.has_broken_feed:
        return "feed"
    if checkup.status == "ok" and checkup.links_back is False:
        return "no link back"
    return checkup.status


def _entry(checkup: Checkup) -> str:
    facts = []
    if checkup.detail:
        facts.append(_literal(shortened(checkup.detail, limits.REPORT_DETAIL_CHARS)))
    if checkup.since and checkup.status != "ok":
        facts.append(f"{checkup.status} since {checkup.since[:10]}")
    if checkup.is_held:
        facts.append("held, so not published")
    if checkup.last_posted:
        facts.append(f"last post {_literal(checkup.last_posted[:10])}")
    if checkup.links_back is not None:
        facts.append("links back" if checkup.links_back else "no link back")
    return f"- {' · '.join([_literal(checkup.domain), *facts])}"


def _literal(text: str) -> str:
    """A code span: the only place where GitHub makes no link, mention or reference."""
    return "`{}`".format(one_line(text).replace("`", "'") or " ")

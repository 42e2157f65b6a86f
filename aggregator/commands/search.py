import argparse
import re
import sys
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors, add_result_options, site_heading
from aggregator.errors import InputError
from aggregator.models.narrowing import Narrowing
from aggregator.strings import one_line, plural, printable

if TYPE_CHECKING:
    from aggregator.store.directory.post_search import PostHit
    from aggregator.store.directory.search import Hit
    from aggregator.text.search_terms import Snippet


class Command(ClearErrors, ScrapyCommand):
    """Search the directory."""

    usage = "[--posts] [--json] [--limit N] [options] WORD..."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add_result_options(parser)
        add = parser.add_argument
        add("--posts", action="store_true", help="find posts, not sites")
        add(
            "--subject", metavar="NAME", help="only sites with this subject, such as travel or 旅行"
        )
        add("--kind", metavar="KIND", help="only sites of this kind: blog or other")
        add("--language", metavar="CODE", help="only sites in this language, such as zh or en")
        add("--active", metavar="DAYS", help="only sites that have posted within DAYS days")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator.files import json_line
        from aggregator.store.directory.post_search import PostHit, find_posts
        from aggregator.store.directory.search import find_sites

        if not args:
            raise InputError(f"usage: scrapy search {self.usage}")
        narrowing = Narrowing.parse(vars(opts))
        find, noun = (find_posts, "post") if opts.posts else (find_sites, "site")
        with self.database(writes=False, exports=False) as db:
            hits, total, is_exact = find(db, " ".join(args), narrowing, opts.limit)
        for hit in hits:
            if opts.json:
                sys.stdout.write(json_line(hit.post if isinstance(hit, PostHit) else hit.site))
            else:
                lines = _post_lines(hit) if isinstance(hit, PostHit) else _site_lines(hit)
                print(*filter(None, lines), sep="\n  ")
        sys.stdout.flush()
        if not total:
            print(f"No {noun} matches.", file=sys.stderr)
        else:
            found = plural(total, noun) if is_exact else f"more than {plural(total, noun)}"
            shown = f", and showed {len(hits):,}" if len(hits) < total or not is_exact else ""
            print(f"Found {found}{shown}.", file=sys.stderr)


def _site_lines(hit: "Hit") -> list[str]:
    topics = one_line(" · ".join(keyword["word"] for keyword in hit.site["keywords"]))
    posted = hit.site["last_posted"]
    return [
        site_heading(hit.site),
        _marked(hit.snippet),
        topics,
        f"Last posted {posted}" if posted else "",
    ]


def _post_lines(hit: "PostHit") -> list[str]:
    post = hit.post
    source = [post["date"], hit.site["title"] or post["domain"], *post["tags"]]
    heading = " · ".join(filter(None, [post["title"], post["url"]]))
    return [one_line(heading), _marked(hit.snippet), one_line(" · ".join(filter(None, source)))]


def _marked(snippet: "Snippet") -> str:
    bold = "\x1b[1m{}\x1b[0m" if sys.stdout.isatty() else "{}"
    pieces = ((re.sub(r"\s", " ", printable(text)), matches) for text, matches in snippet)
    return "".join(bold.format(text) if matches else text for text, matches in pieces)

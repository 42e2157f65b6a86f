import argparse
import sys
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors, add_result_options, refuse_arguments, site_heading
from aggregator.strings import one_line
from aggregator.system import program

if TYPE_CHECKING:
    from aggregator.store.directory.candidates import Candidate

_FRIENDS_SHOWN = 5


class Command(ClearErrors, ScrapyCommand):
    """Rank the blogs that are not members by how many members list them as friends."""

    usage = "[--json] [--limit N]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add_result_options(parser)

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator.files import json_line
        from aggregator.store.directory import candidates, members

        refuse_arguments(args)
        with self.database(writes=False, exports=False) as db:
            found, total = candidates.best(db, opts.limit), candidates.count(db)
            has_members = members.exist(db)
        for candidate in found:
            if opts.json:
                sys.stdout.write(json_line({**candidate.site, "friend_of": candidate.friend_of}))
            else:
                _show(candidate, "member" if has_members else "seed")
        sys.stdout.flush()
        scrapy = program()
        if not has_members:
            _tell(
                "There are no members, so the seeds stand in for them."
                f" To give your list: {scrapy} crawl domains -a members=FILE"
            )
        if not found:
            _tell(f"No candidates. To look further: {scrapy} crawl domains -a depth=2")
        elif not opts.json:
            _tell(f"{len(found):,} of {total:,} candidates.")
            _tell(f"To publish one: {scrapy} curate approve DOMAIN")
            _tell(f"To turn one down: {scrapy} curate hide DOMAIN")


def _show(candidate: "Candidate", whose: str) -> None:
    site, friends = candidate
    print(site_heading(site))
    if friends:
        more = f" and {len(rest)} more" if (rest := friends[_FRIENDS_SHOWN:]) else ""
        print(f"  A friend of {one_line(', '.join(friends[:_FRIENDS_SHOWN]))}{more}")
    else:
        print(f"  No {whose} lists it as a friend")
    print(f"  Last posted {site['last_posted']}" if site["last_posted"] else "  No dated post")


def _tell(message: str) -> None:
    print(message, file=sys.stderr)

import argparse
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors
from aggregator.errors import InputError
from aggregator.strings import one_line
from aggregator.system import program, quote

if TYPE_CHECKING:
    from aggregator.store.directory.lookup import Standing
    from aggregator.store.directory.roles import Role


class Command(ClearErrors, ScrapyCommand):
    """Show the links from a seed to a site, and why it is left out or not published."""

    usage = "DOMAIN"

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator.store.directory import roles
        from aggregator.store.directory.lookup import standing

        if len(args) != 1:
            raise InputError(f"usage: scrapy why {self.usage}")
        with self.database(writes=False, exports=False) as db:
            site = standing(db, args[0])
            role = roles.of(db, site.domain)
        print(one_line(f"{site.domain} is {_state(site, role)}"))
        if site.depth:
            print(" → ".join(site.chain))
        elif not role.member_as:
            print("It is a seed.")
        if explanation := _explanation(site, role):
            print(one_line(explanation))


def _state(site: "Standing", role: "Role") -> str:
    if role.health.is_held and site.status != "hidden":
        return f"held: {role.health.detail or site.reason}"
    if not site.reason:
        return site.status
    if site.status in ("listed", "hidden"):
        return f"{site.status}, but its last visit gave no new record: {site.reason}"
    return f"{site.status}: {site.reason}"


def _explanation(site: "Standing", role: "Role") -> str:
    approve = f"{program()} curate approve {quote(site.domain)}"
    sentences = []
    if role.member_as:
        other_name = "" if role.member_as == site.domain else f", on your list as {role.member_as}"
        sentences.append(f"It is a member{other_name}.")
    if role.health.is_held and site.status != "hidden":
        sentences.append(f"It is not published until it recovers, or you accept it: {approve}")
    elif site.status == "listed" and not role.is_published:
        what = "a candidate" if role.is_candidate else "no member"
        sentences.append(f"It is {what}, and is not published unless you approve it: {approve}")
    elif role.is_approved and not role.member_as:
        sentences.append("You have approved it.")
    return " ".join(sentences)

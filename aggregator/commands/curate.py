import argparse
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors
from aggregator.errors import InputError, suggest

if TYPE_CHECKING:
    from aggregator.store.db.database import Database


class Command(ClearErrors, ScrapyCommand):
    """Star, hide or approve sites, note or describe them, or change their topics."""

    usage = (
        "star|unstar|hide|show|approve|unapprove DOMAIN... | note|describe|rename DOMAIN TEXT"
        " | add-topic|remove-topic DOMAIN... TOPIC"
    )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--text", help="the text or topic; every other word is then a site")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator import config
        from aggregator.export.directory import Directory
        from aggregator.store.directory.curate import ACTIONS, MARKS, curate

        if args and args[0] not in ACTIONS:
            raise InputError(f"no action {args[0]!r}; {suggest(args[0], ACTIONS)}")
        if len(args) < 2 or (len(args) < 3 and args[0] not in MARKS and opts.text is None):
            raise InputError(f"usage: scrapy curate {self.usage}")
        action, *words = args
        if action in MARKS and opts.text is not None:
            raise InputError(f"{action} takes no --text")
        with self.database() as db:
            names, text = _sites_and_text(db, action, words, opts.text)
            with db.transaction():
                domains = [curate(db, name, action, text) for name in names]
            Directory(db, config.output_folder(self.config)).refresh()
            print(f"Done: {action} {', '.join(domains)}")
            for domain in domains:
                if remark := _remark(db, action, domain):
                    print(remark)


def _remark(db: "Database", action: str, domain: str) -> str | None:
    """Where the action has not done all that its name suggests."""
    from aggregator.store.directory import roles

    role = roles.of(db, domain)
    if action == "approve" and role.health.is_held:
        return (
            f"{domain} stays held until the next crawl or health check reads it. "
            "It is then published as it is found, unless that is spam."
        )
    if action == "unapprove" and role.is_published:
        why = "it is a member" if role.member_as else "there is no list of members"
        return f"{domain} is still published, since {why}. You can hide it."
    return None


def _sites_and_text(
    db: "Database", action: str, words: list[str], text: str | None
) -> tuple[list[str], str]:
    from aggregator.store.directory.curate import MARKS, TOPIC_ACTIONS
    from aggregator.store.directory.curate_words import site_and_text, sites_and_topic

    if action in MARKS or text is not None:
        return words, text or ""
    return (sites_and_topic if action in TOPIC_ACTIONS else site_and_text)(db, words)

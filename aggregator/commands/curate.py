import argparse

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors
from aggregator.errors import InputError, suggest

_WITH_TEXT = ("note", "describe", "rename", "add-topic", "remove-topic")


class Command(ClearErrors, ScrapyCommand):
    """Star or hide a site, note it, or change its topics."""

    usage = "star|unstar|hide|show DOMAIN... | note|add-topic|remove-topic DOMAIN TEXT"

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator import config
        from aggregator.export.directory import Directory
        from aggregator.store.directory.curate import ACTIONS, curate

        if args and args[0] not in ACTIONS:
            raise InputError(f"no action {args[0]!r}; {suggest(args[0], ACTIONS)}")
        if len(args) < 2 or (args[0] in _WITH_TEXT and len(args) < 3):
            raise InputError(f"usage: scrapy curate {self.usage}")
        action, names, text = args[0], args[1:], ""
        if action in _WITH_TEXT:
            names, text = names[:1], " ".join(names[1:])
        with self.database() as db:
            with db.transaction():
                domains = [curate(db, name, action, text) for name in names]
            Directory(db, config.output_folder(self.config)).refresh()
        print(f"Done: {action} {', '.join(domains)}")

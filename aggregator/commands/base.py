"""What our commands share: errors as one line, and an exit status that tells."""

import argparse
import errno
import io
import logging
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from scrapy.settings import Settings

from aggregator.arguments import as_integer
from aggregator.errors import AggregatorError, InputError
from aggregator.models.site import Site, star
from aggregator.strings import display_width, one_line, printable
from aggregator.system import calm_garbage_collector, program

if TYPE_CHECKING:
    from aggregator.store.db.database import Database

logger = logging.getLogger(__name__)

_DISK_IS_FULL = (errno.ENOSPC, errno.EFBIG)


class ClearErrors:
    """Mix in before ScrapyCommand, and write `perform` in place of `run`.

    Not itself a ScrapyCommand, or Scrapy would list this module as a command.
    """

    requires_crawler_process = False
    settings: Settings | None
    exitcode: int
    usage = ""

    def syntax(self) -> str:
        return self.usage

    def short_desc(self) -> str:
        return str(self.__doc__).removesuffix(".")

    @property
    def config(self) -> Settings:
        assert self.settings is not None
        return self.settings

    @contextmanager
    def database(self, *, writes: bool = True, exports: bool = True) -> Iterator["Database"]:
        """The crawl's database. Unless the command `writes`, the disk may be full or read-only."""
        from aggregator import config
        from aggregator.export.last_copy import protect_last_copy
        from aggregator.store.damage import damage_reported
        from aggregator.store.db.database import Database
        from aggregator.store.db.driver import Unwritable
        from aggregator.store.directory.refiling import refile_if_due

        location = config.database_location(self.config)
        protect_last_copy(config.output_folder(self.config), location, thorough=exports)
        try:
            db = config.existing_database(self.config)
        except Unwritable:
            if writes:
                raise
            db = Database.for_reading(location)
            refile_if_due(db)
        with db, damage_reported(location):
            yield db

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)  # type: ignore[misc]
        parser.prog = program().replace("%", "%%")
        parser.usage = str(parser.usage).replace("scrapy", parser.prog, 1)

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)  # type: ignore[misc]
        calm_garbage_collector()  # or it would search all modules so far, as the rest are imported

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        raise NotImplementedError

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator.config import check_environment, check_settings

        if isinstance(sys.stdout, io.TextIOWrapper):  # the locale may have no Chinese
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            check_settings(self.config)
            for name in check_environment():
                print(f"warning: {printable(name)} is not a setting of ours", file=sys.stderr)
            self.perform(args, opts)
            sys.stdout.flush()
        except AggregatorError as error:
            message = str(error)
            for word in args:  # a database's URL, given without its -s
                if url := re.search("postgres(?:ql)?://", word):
                    cut = f"{word[: url.start()]}postgresql://…"
                    message = message.replace(repr(word), repr(cut)).replace(word, cut)
            if self.config["LOG_FILE"]:
                logger.error("%s", message)
            print(f"error: {printable(message)}", file=sys.stderr)
            self.exitcode = error.exit_code
        except BrokenPipeError:  # piped into `head`; Python would complain again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except OSError as error:
            if error.errno not in _DISK_IS_FULL:
                raise
            print(f"error: can't write the output: {error.strerror}", file=sys.stderr)
            self.exitcode = 1
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def refuse_arguments(args: list[str]) -> None:
    if args:
        raise InputError(f"unexpected {args[0]!r}")


def show_table(rows: Sequence[Sequence[str]]) -> None:
    """Print columns that line up, with Chinese taking two cells a character."""

    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(display_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell + " " * (most - display_width(cell))
            for cell, most in zip(row, widths, strict=True)
        )
        print("  ".join(padded).rstrip())


def add_result_options(parser: argparse.ArgumentParser) -> None:
    def limit(text: str) -> int:
        try:
            return as_integer("it", text, least=1, most=1000)
        except InputError as error:
            raise argparse.ArgumentTypeError(error) from None

    parser.add_argument("--json", action="store_true", help="a site a line, as in sites.jsonl")
    parser.add_argument("--limit", type=limit, default=20, metavar="N", help="default: 20")


def site_heading(site: Site) -> str:
    return one_line(f"{star(site)}{site['title']} · {site['url']}")

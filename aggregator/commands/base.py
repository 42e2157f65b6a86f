"""What our commands share: errors as one line, and an exit status that tells."""

import argparse
import logging
import os
import sys

from scrapy.settings import Settings

from aggregator.errors import AggregatorError
from aggregator.text.document import printable

logger = logging.getLogger(__name__)


class ClearErrors:
    """Mix in before ScrapyCommand, and write `perform` in place of `run`.

    Not itself a ScrapyCommand, or Scrapy would list this module as a command.
    """

    requires_crawler_process = False
    settings: Settings | None
    exitcode: int

    @property
    def config(self) -> Settings:
        assert self.settings is not None
        return self.settings

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        raise NotImplementedError

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            self.perform(args, opts)
            sys.stdout.flush()
        except AggregatorError as error:
            if self.config["LOG_FILE"]:
                logger.error("%s", error)
            print(f"error: {printable(str(error))}", file=sys.stderr)
            self.exitcode = error.exit_code
        except BrokenPipeError:  # piped into `head`; Python would complain again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

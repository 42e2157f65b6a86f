"""`scrapy demo`: both spiders on a made-up web."""

import argparse

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors, refuse_arguments
from aggregator.errors import InputError


class Command(ClearErrors, ScrapyCommand):
    """Try both spiders on a made-up web on loopback, into demo-output/."""

    usage = "[--serve]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--serve", action="store_true", help="only serve it, until Ctrl-C")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator.demo.tour import run_demo

        refuse_arguments(args)
        if opts.set:
            raise InputError("the demo takes no settings. To crawl it your own way, use --serve")
        self.exitcode = run_demo(only_serve=opts.serve)

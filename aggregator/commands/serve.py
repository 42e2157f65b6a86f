import argparse

from scrapy.commands import ScrapyCommand

from aggregator.arguments import as_integer
from aggregator.commands.base import ClearErrors, refuse_arguments
from aggregator.errors import InputError


class Command(ClearErrors, ScrapyCommand):
    """Search, browse and curate the directory, or build plans, in a browser."""

    usage = "[--port N] [--host H] [--allow-host NAME] [--open] [--builder]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--port", default="8080", metavar="N", help="default: 8080; 0 picks a free one")
        add("--host", default="127.0.0.1", metavar="H", help="default: 127.0.0.1")
        add(
            "--allow-host",
            action="append",
            default=[],
            metavar="NAME",
            help="a name by which others reach the pages (may be repeated)",
        )
        add("--open", action="store_true", help="open the pages in a browser")
        add("--builder", action="store_true", help="only the plan builder, which needs no crawl")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator import config
        from aggregator.web.access import Access
        from aggregator.web.app import make_app, serve

        refuse_arguments(args)
        port = as_integer("--port", opts.port, most=65535)
        access = Access(opts.host, opts.allow_host, config.text(self.config, "AGGREGATOR_TOKEN"))
        if opts.builder and access.is_read_only:
            raise InputError(
                "the builder is off on a shared server, unless AGGREGATOR_TOKEN is set"
            )
        location = None
        if not opts.builder:
            with self.database() as db:
                location = db.location
        folder, network = config.output_folder(self.config), config.network(self.config)
        app = make_app(location, folder, access, network, opts.set, config.masthead(self.config))
        serve(app, opts.host, port, open_browser=opts.open)

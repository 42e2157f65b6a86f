import argparse
import json
import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from aggregator.commands import crawl
from aggregator.commands.base import ClearErrors, refuse_arguments
from aggregator.errors import CrawlError, InputError
from aggregator.system import program
from aggregator.urls import parse_typed_url

if TYPE_CHECKING:
    from aggregator.store.queue.checking import CheckRecorder


class Command(ClearErrors, ScrapyCommand):
    """Visit every member now, and report those in trouble."""

    usage = "[--me ADDRESS] [--json]"
    requires_crawler_process = True

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--me", metavar="ADDRESS", help="your blog: say who links back to it")
        parser.add_argument("--json", action="store_true", help="a line of JSON for each site")

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        crawl.quieten(self.config)
        self.config.set("FEEDS", {}, "cmdline")  # they are the crawl's, and would be overwritten

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator.export import health_report
        from aggregator.store.directory import checkups

        refuse_arguments(args)
        me = None
        if opts.me is not None and not (me := parse_typed_url(opts.me.strip())):
            raise InputError(f"--me: {opts.me!r} is not an address")
        with self.database() as db:
            sites = {id_ for own in checkups.own_sites(db) for id_ in (own.id, own.place)}
        if not sites:
            raise InputError(
                "there are no members or seeds of yours to check. "
                f"First run: {program()} crawl domains -a members=FILE"
            )
        with redirect_stdout(sys.stderr):  # a user's pipeline may print
            visits = self._visit(sorted(sites))
        with self.database(writes=False, exports=False) as db:
            found = list(checkups.after_visits(db, sites, visits.read, me))
        if opts.json:
            for checkup in found:
                line = health_report.as_json(checkup, with_links_back=bool(me))
                print(json.dumps(line, ensure_ascii=False))
        else:
            print(health_report.as_markdown(found, me), end="")

    def _visit(self, sites: list[int]) -> "CheckRecorder":
        from aggregator.spiders.health import HealthSpider

        assert self.crawler_process
        crawler = self.crawler_process.create_crawler(HealthSpider)
        crawl.run_to_its_end(self.crawler_process, crawler, _sites_to_check=sites)
        spider = crawler.spider
        if isinstance(spider, HealthSpider):
            if spider.failure:
                raise spider.failure
            if spider.frontier and spider.scheduler and spider.scheduler.completed:
                return spider.frontier.recorder
        raise CrawlError("the check was cut short, so there is no report")

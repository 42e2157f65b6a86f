import argparse

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors, show_table
from aggregator.errors import InputError


class Command(ClearErrors, ScrapyCommand):
    """Show one page's keywords, and why each ranked."""

    usage = "URL-or-file"

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator import config
        from aggregator.crawl.one_page import read_one_page
        from aggregator.text.notices import skip_reason

        if len(args) != 1:
            raise InputError(f"usage: scrapy keywords {self.usage}")
        analyzer = config.analyzer(self.config)
        document = read_one_page(args[0], config.network(self.config))
        analysis = analyzer.analyze(document.title, document.passages)
        print(f"{document.title} [{analysis.language}]")
        if reason := skip_reason(document):
            print(f"A crawl would leave it out: {reason}")
        show_table([(word.word, f"{word.score:6.2f}", word.why) for word in analysis.ranked])
        print(f"Title words: {', '.join(analysis.title_words) or 'none'}")

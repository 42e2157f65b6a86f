import argparse
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors, show_table
from aggregator.errors import InputError
from aggregator.strings import one_line

if TYPE_CHECKING:
    from aggregator.text.document import Document
    from aggregator.text.subjects import Evidence

_SUBJECTS_EXPLAINED = 5


class Command(ClearErrors, ScrapyCommand):
    """Show a site's or a page's keywords and subjects, and why."""

    usage = "[--stored] URL-or-file"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--stored", action="store_true", help="use the stored text of a listed site"
        )

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator import config
        from aggregator.crawl.one_page import read_one_page
        from aggregator.text.notices import skip_reason

        if len(args) != 1:
            raise InputError(f"usage: scrapy keywords {self.usage}")
        analyzer = config.analyzer(self.config)
        if opts.stored:
            document, reason = self._stored(args[0]), None
        else:
            document = read_one_page(args[0], config.network(self.config))
            reason = skip_reason(document)
        analysis = analyzer.analyze(document.title, document.passages)
        print(one_line(f"{document.title} [{analysis.language}]"))
        if reason:
            print(f"A crawl would leave it out: {reason}")
        show_table([(word.word, f"{word.score:6.2f}", word.why) for word in analysis.ranked])
        print(f"Title words: {', '.join(analysis.title_words) or 'none'}")
        print(f"Subjects: {', '.join(analysis.subjects) or 'none'}")
        tokens = analyzer.tokenizer.tokenize(document.passages)
        _explain(analyzer.subjects.weigh(document.title, document.passages, tokens))

    def _stored(self, name: str) -> "Document":
        from aggregator.store.directory.lookup import listed_site
        from aggregator.store.directory.rerank import stored_document

        with self.database(writes=False, exports=False) as db:
            return stored_document(db, listed_site(db, name)[0])


def _explain(evidence: "list[Evidence]") -> None:
    rows = []
    for found in sorted(evidence, key=lambda found: bool(found.doubt))[:_SUBJECTS_EXPLAINED]:
        rows.append(
            (found.subject.key, f"{found.score:6.2f}", found.doubt and f"no: {found.doubt}")
        )
        rows += [("", f"{score:6.2f}", why) for score, why in found.reasons()]
    show_table(rows)

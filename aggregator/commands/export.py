import argparse
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from aggregator.arguments import as_path
from aggregator.commands.base import ClearErrors, refuse_arguments
from aggregator.errors import InputError, StorageError, suggest

if TYPE_CHECKING:
    from aggregator.pages.masthead import Masthead
    from aggregator.store.db.database import Database

_OPTIONS_OF_FORMAT = {
    "markdown": (),
    "jsonl": (),
    "html": ("to",),
    "csv": ("to",),
    "bookmarks": ("to",),
    "opml": ("to",),
    "graphml": ("to",),
    "opensearch": ("url", "index"),
}
_USUAL_INDEX = "aggregator"
_REJECTIONS_SHOWN = 20


class Command(ClearErrors, ScrapyCommand):
    """Write the directory as a website, as a file, or to OpenSearch."""

    usage = f"{'|'.join(_OPTIONS_OF_FORMAT)} [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--to", metavar="PATH", help="default: in the output folder")
        parser.add_argument("--url", help="the OpenSearch or Elasticsearch server")
        parser.add_argument("--index", metavar="NAME", help=f"default: {_USUAL_INDEX}")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator import config
        from aggregator.export.directory import Directory
        from aggregator.store.directory.exporting import snapshot

        name = self._chosen_format(args, opts)
        folder, masthead = config.output_folder(self.config), config.masthead(self.config)
        with self.database(writes=name in ("markdown", "jsonl")) as db:
            if name == "markdown":
                Directory(db, folder).rewrite_markdown()
                print(f"Wrote {folder / 'index.md'}, keywords/ and subjects/.")
            elif name == "jsonl":
                Directory(db, folder).rewrite_json_lines()
                print(
                    f"Wrote {folder / 'sites.jsonl'}, posts.jsonl, skipped.jsonl and pages.jsonl."
                )
            else:
                with _alone(folder / f".{name}.lock"), snapshot(db):
                    if name == "opensearch":
                        self._fill_index(db, opts.url, opts.index or _USUAL_INDEX)
                    else:
                        print(f"Wrote {_write(db, name, folder, opts.to, masthead)}.")

    def _chosen_format(self, args: list[str], opts: argparse.Namespace) -> str:
        if not args:
            raise InputError(f"usage: scrapy export {self.usage}")
        name = args[0]
        if name not in _OPTIONS_OF_FORMAT:
            raise InputError(f"no format {name!r}; {suggest(name, _OPTIONS_OF_FORMAT)}")
        if name == "opensearch" and (args[1:] or not opts.url):  # a stray URL may hold a password
            raise InputError("usage: scrapy export opensearch --url URL [--index NAME]")
        refuse_arguments(args[1:])
        for option in ("to", "url", "index"):
            value = getattr(opts, option)
            if value is not None and option not in _OPTIONS_OF_FORMAT[name]:
                raise InputError(f"{name} takes no --{option}")
            if value == "":
                raise InputError(f"--{option} is empty")
        return name

    def _fill_index(self, db: "Database", url: str, index: str) -> None:
        import asyncio

        from aggregator import config
        from aggregator.export.opensearch import fill_index
        from aggregator.export.opensearch_client import Server
        from aggregator.strings import plural

        server = Server.at(
            url,
            config.text(self.config, "AGGREGATOR_OPENSEARCH_USER"),
            config.text(self.config, "AGGREGATOR_OPENSEARCH_PASSWORD"),
            config.text(self.config, "AGGREGATOR_OPENSEARCH_API_KEY"),
        )
        outcome = asyncio.run(fill_index(db, server, index))
        indexed = plural(outcome.indexed, "site")
        print(f"Indexed {indexed} in {server.url / index}, and removed {outcome.removed:,}.")
        for domain, reason in list(outcome.rejected.items())[:_REJECTIONS_SHOWN]:
            print(f"rejected {domain}: {reason}", file=sys.stderr)
        if outcome.rejected:
            raise StorageError(f"the server rejected {plural(len(outcome.rejected), 'site')}")


def _alone(lock: Path) -> AbstractContextManager[object]:
    """Two exports of one format would each remove the other's work."""
    from filelock import FileLock

    try:
        return FileLock(lock).acquire()
    except OSError:  # the output folder may be read-only, with the export going elsewhere
        return nullcontext()


def _write(db: "Database", name: str, output: Path, to: str | None, masthead: "Masthead") -> Path:
    """Returns the file to open."""
    from aggregator.export.single_files import SINGLE_FILES
    from aggregator.export.website import Website

    chosen = as_path("--to", to) if to else None
    if name == "html":
        folder = chosen or output / "html"
        website = Website(db, folder, masthead)
        website.write()
        if left_out := website.catalogue.left_out():
            print(left_out)
        return folder / "index.html"
    path = chosen or output / SINGLE_FILES[name].usual_name
    SINGLE_FILES[name].write(db, path)
    return path

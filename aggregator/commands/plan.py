import argparse
import asyncio
import json
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors, show_table
from aggregator.errors import InputError
from aggregator.strings import one_line, shortened

if TYPE_CHECKING:
    from aggregator.learning.pages import Page

_ROWS_SHOWN = 5
_CELL_CHARACTERS = 60


class Command(ClearErrors, ScrapyCommand):
    """Learn a plan from one row's values, check a plan, or print the JSON Schema."""

    usage = "learn URL-or-file NAME=VALUE... [-o FILE] | check FILE... | schema"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("-o", "--output", type=Path, metavar="FILE", help="learn: where to write the plan")
        add("--force", action="store_true", help="learn: replace FILE if it exists")
        add("--url", metavar="URL", help="learn: the address that a saved page came from")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator.seeker import Plan

        match args:
            case ["learn", reference, *examples] if examples:
                self._learn(reference, _values(examples), opts)
            case ["check", *references] if references:
                for reference in references:
                    self._check(reference)
            case ["schema"]:
                dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
                print(json.dumps(dialect | Plan.model_json_schema(), indent=2))
            case _:
                raise InputError(f"usage: scrapy plan {self.usage}")

    def _learn(self, reference: str, values: dict[str, str], opts: argparse.Namespace) -> None:
        from aggregator import config
        from aggregator.learning.drafts import PlanExists, as_text, save_plan
        from aggregator.learning.examples import learn
        from aggregator.learning.pages import UNKNOWN_ADDRESS, rows_on
        from aggregator.seeker import parse_plan
        from aggregator.strings import plural
        from aggregator.system import program, quote

        page = self._page(reference, opts.url)
        text = as_text(learn(page, values))
        plan = parse_plan(text)
        rows = rows_on(page, plan)
        if opts.output:
            try:
                save_plan(opts.output, text, replace=opts.force)
            except PlanExists as error:
                raise InputError(f"{error}. Choose another name, or add --force") from None
        else:
            print(text)
        cells = [
            [shortened(one_line(str(value or "")), _CELL_CHARACTERS) for value in row.values()]
            for row in rows[:_ROWS_SHOWN]
        ]
        show_table([list(values), *cells])
        paging = "a next link" if plan.header.next else "no next link"
        print(f"\n{plural(len(rows), 'row')} on this page, and {paging}.")
        if len(rows) == 1:
            print("No other row is like it. Are all the values from one row of a list?")
        if page.url == UNKNOWN_ADDRESS:
            print("The saved page does not give its address: add --url, or edit the plan's uri.")
        if opts.output:
            argument = quote(f"plan={opts.output}") + config.typed_settings(self.config)
            print(f"Wrote {opts.output}. To run it: {program()} crawl plan -a {argument}")
        else:
            print("Add -o FILE to save the plan.")

    def _page(self, reference: str, address: str | None) -> "Page":
        from aggregator import config
        from aggregator.learning.pages import fetch_page, saved_page
        from aggregator.lists import is_file
        from aggregator.net.messages import Query
        from aggregator.urls import Url, parse_typed_url

        async def fetch(url: Url) -> "Page":
            async with config.network(self.config).fetcher(url.has_server_of) as fetcher:
                return await fetch_page(fetcher, Query(url))

        if is_file(reference):
            url = parse_typed_url(address) if address else None
            if address and not url:
                raise InputError(f"--url: {address!r} is not a web address")
            return saved_page(reference, url)
        if address:
            raise InputError(f"--url is for a saved page, and there is no file {reference!r}")
        if url := parse_typed_url(reference):
            return asyncio.run(fetch(url))
        raise InputError(f"{reference!r} is not a web address, nor a file that exists")

    def _check(self, reference: str) -> None:
        from aggregator import config
        from aggregator.seeker import load_plan
        from aggregator.seeker.source import choose_searcher

        plan = load_plan(reference)
        choose_searcher(plan.header, config.searchers(self.config))
        tracks = [track for _, track in plan.walk()]
        print(f"{reference}: OK")
        if tracks and not any(track.harvests for track in tracks):
            print('  But no track harvests: give one "recycle": true, or "fields".')
        if plan.variables:
            print(f"  It needs the variables {', '.join(sorted(plan.variables))}.")


def _values(examples: list[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for example in examples:
        name, equals, value = (part.strip() for part in example.partition("="))
        if not (name and equals):
            raise InputError(
                f"{example!r} is not NAME=VALUE. Put quotes around a value with spaces"
            )
        if name in values:
            raise InputError(f"{name!r} is given twice. Give the values of one row")
        values[name] = value
    return values

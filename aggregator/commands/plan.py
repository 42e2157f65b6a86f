import argparse
import asyncio
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors, show_table
from aggregator.errors import CrawlError, InputError
from aggregator.strings import one_line, plural, printable, shortened

if TYPE_CHECKING:
    from aggregator.learning.checks.plans import Checked
    from aggregator.learning.exploring import Exploration
    from aggregator.seeker.model import Field, Plan

_ROWS_SHOWN = 5
_CELL_CHARACTERS = 60
_NUMBER_TYPES = ({int}, {float}, {int, float})


class Command(ClearErrors, ScrapyCommand):
    """Learn a plan from a page, check a plan, or print the JSON Schema."""

    usage = "learn URL-or-file [NAME=VALUE...] [-o FILE] | check FILE... | schema"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("-o", "--output", type=Path, metavar="FILE", help="learn: where to write the plan")
        add("--force", action="store_true", help="learn: replace FILE if it exists")
        add("--list", type=int, metavar="N", help="learn: which of the page's lists to take")
        add("--url", metavar="URL", help="learn: the address that a saved page came from")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator.seeker import Plan

        match args:
            case ["learn", reference, *examples]:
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
        from aggregator.learning.checks.plans import check, check_page
        from aggregator.learning.drafts import as_text
        from aggregator.learning.pages import UNKNOWN_ADDRESS
        from aggregator.lists import is_file
        from aggregator.seeker import parse_plan
        from aggregator.system import program, quote

        if values and opts.list is not None:
            raise InputError("give --list or values, not both: the values say which list is meant")
        found = self._explore(reference, opts.url, values)
        number = _chosen(found, opts.list)
        text = as_text(found.proposals[number - 1].draft)
        plan = parse_plan(text)
        if is_file(reference):
            checked = check_page(plan, found.page, values, is_proposed=not values)
        else:
            network = config.network(self.config)
            checked = asyncio.run(check(plan, found.page, network, values, is_proposed=not values))
        if opts.output:
            _save(opts.output, text, replace=opts.force)
        else:
            print(_escaped(text))
        _show_rows(plan, checked)
        _show_other_lists(found, number)
        if found.note:
            print(one_line(found.note))
        for finding in checked.findings:
            print(f"{'Wrong' if finding.is_wrong else 'Note'}: {one_line(finding.message)}")
        if found.page.url == UNKNOWN_ADDRESS:
            print("The saved page does not give its address: add --url, or edit the plan's uri.")
        if opts.output:
            argument = quote(f"plan={opts.output}") + config.typed_settings(self.config)
            print(f"Wrote {opts.output}. To run it: {program()} crawl plan -a {argument}")
        else:
            print("Add -o FILE to save the plan.")
        if checked.is_wrong:
            sys.stdout.flush()
            raise CrawlError(
                f"the plan fails its check: {one_line(checked.findings[0].message)} "
                "Edit it, or learn it from the values of another row"
            )

    def _explore(
        self, reference: str, address: str | None, values: dict[str, str]
    ) -> "Exploration":
        from aggregator import config
        from aggregator.learning.exploring import explore, explore_page
        from aggregator.learning.pages import saved_page
        from aggregator.lists import is_file
        from aggregator.urls import parse_typed_url

        if is_file(reference):
            url = parse_typed_url(address) if address else None
            if address and not url:
                raise InputError(f"--url: {address!r} is not a web address")
            return explore_page(saved_page(reference, url), values)
        if address:
            raise InputError(f"--url is for a saved page, and there is no file {reference!r}")
        if url := parse_typed_url(reference):
            return asyncio.run(explore(url, config.network(self.config), values))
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


def _chosen(found: "Exploration", number: int | None) -> int:
    count = len(found.proposals)
    if not count:
        advice = "Give the values of one row as NAME=VALUE, or click them in the builder"
        raise CrawlError(one_line(f"no list was found on this page. {advice}. {found.note}"))
    if number is not None and not 1 <= number <= count:
        raise InputError(f"--list {number}: this page has {plural(count, 'list')}, counted from 1")
    return number or 1


def _save(path: Path, text: str, *, replace: bool) -> None:
    from aggregator.learning.drafts import PlanExists, save_plan

    try:
        save_plan(path, text, replace=replace)
    except PlanExists as error:
        raise InputError(f"{error}. Choose another name, or add --force") from None


def _escaped(text: str) -> str:
    """The same JSON, with nothing in it that would act on a terminal."""
    return "".join(char if printable(char) else f"\\u{ord(char):04x}" for char in text)


def _show_rows(plan: "Plan", checked: "Checked") -> None:
    fields = {name: field for _, track in plan.walk() for name, field in track.fields.items()}
    names = list(dict.fromkeys(name for row in checked.rows for name in row))
    types = [_type(fields.get(name), [row.get(name) for row in checked.rows]) for name in names]
    rows = [[row.get(name) for name in names] for row in checked.rows[:_ROWS_SHOWN]]
    show_table([list(map(_cell, names)), types, *(list(map(_cell, row)) for row in rows)])
    print(f"\n{plural(len(checked.rows), 'row')} on this page, and {_paging(plan)}.")
    if checked.pages > 1 and not checked.is_wrong:
        print(f"The pager was tried as far as page {checked.pages}.")


def _type(field: "Field | None", values: list[object]) -> str:
    kind: str = field.type if field else "text"
    if kind == "text" and {type(value) for value in values} - {type(None)} in _NUMBER_TYPES:
        kind = "number"  # JSON has its own types
    return f"({kind} list)" if field and field.list else f"({kind})"


def _cell(value: object) -> str:
    parts = value if isinstance(value, list) else [value]
    text = ", ".join(str(part) for part in parts if part is not None)
    return shortened(one_line(text), _CELL_CHARACTERS)


def _paging(plan: "Plan") -> str:
    way, counter = plan.header.next, plan.header.page_param
    if not way:
        return f"pages numbered by {one_line(counter)}" if counter else "no next link"
    if way.needs_browser:
        return "a button to click for more" if way.click else "more on scrolling"
    return "a cursor to the next page" if way.param else "a next link"


def _show_other_lists(found: "Exploration", chosen: int) -> None:
    others = [
        [f"--list {number}", plural(one.rows, "row"), _cell(one.label)]
        for number, one in enumerate(found.proposals, 1)
        if number != chosen
    ]
    if others:
        print("\nOther lists on this page:")
        show_table(others)
        print()

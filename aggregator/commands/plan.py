import argparse
import json

from scrapy.commands import ScrapyCommand

from aggregator.commands.base import ClearErrors
from aggregator.errors import InputError


class Command(ClearErrors, ScrapyCommand):
    def syntax(self) -> str:
        return "check FILE... | schema"

    def short_desc(self) -> str:
        return "Check a plan offline, or print the JSON Schema for plans"

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from aggregator.seeker import Plan

        match args:
            case ["check", *references] if references:
                for reference in references:
                    self._check(reference)
            case ["schema"]:
                dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
                print(json.dumps(dialect | Plan.model_json_schema(), indent=2))
            case _:
                raise InputError(f"usage: scrapy plan {self.syntax()}")

    def _check(self, reference: str) -> None:
        from aggregator import config
        from aggregator.seeker import load_plan
        from aggregator.seeker.source import choose_searcher

        plan = load_plan(reference)
        choose_searcher(plan.header, config.searchers(self.config))
        tracks = [track for _, track in plan.walk()]
        print(f"{reference}: OK")
        if tracks and not any(track.recycle or track.gives_rows for track in tracks):
            print('  But no track harvests: give one "recycle": true, or "fields".')
        if plan.variables:
            print(f"  It needs the variables {', '.join(sorted(plan.variables))}.")

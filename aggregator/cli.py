"""The `aggregator` command: `scrapy` with our settings, in any folder."""

import os
import sys
import textwrap
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import iter_modules

from scrapy.cmdline import execute
from scrapy.utils.project import get_project_settings

from aggregator import __version__
from aggregator.errors import InputError, suggest
from aggregator.system import program

_OUR_COMMANDS = "aggregator.commands"
_FIRST = ("demo", "crawl", "search", "serve")


def main() -> None:
    # Set before Scrapy looks for a scrapy.cfg, which may be another project's.
    module = os.environ.get("SCRAPY_SETTINGS_MODULE") or "aggregator.settings"
    os.environ["SCRAPY_SETTINGS_MODULE"] = module
    name = next((word for word in sys.argv[1:] if not word.startswith("-")), None)
    try:
        known = _all_commands()
        if name and name not in known:
            raise InputError(f"no command {name!r}; {suggest(name, known)}")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    if name:
        execute()
    print(f"Aggregator {__version__}" if "--version" in sys.argv else _help(known))


def _all_commands() -> list[str]:
    try:
        own = get_project_settings()["COMMANDS_MODULE"]
    except ImportError as error:
        raise InputError(f"SCRAPY_SETTINGS_MODULE: {error}. Is it on PYTHONPATH?") from None
    names = {*_commands_in("scrapy.commands"), *entry_points(group="scrapy.commands").names}
    return sorted(names.union(_commands_in(own) if own else ()))


def _commands_in(package: str) -> list[str]:
    modules = iter_modules(import_module(package).__path__)
    return [module.name for module in modules if module.name != "base"]


def _help(known: list[str]) -> str:
    ours = dict.fromkeys([*_FIRST, *_commands_in(_OUR_COMMANDS)])
    others = ", ".join(name for name in known if name not in ours)
    return "\n".join(
        [
            f"Usage: {program()} <command> [options]\n",
            *(
                f"  {name:<9} {import_module(f'{_OUR_COMMANDS}.{name}').Command().short_desc()}"
                for name in ours
            ),
            "",
            textwrap.fill(f"Scrapy's own commands work too: {others}.", 80),
            f"\nFor a command's options: {program()} <command> -h",
        ]
    )

"""The clock, and what the operating system allows."""

import asyncio
import gc
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from aggregator.subprocesses import allow_subprocesses

_SPARE_FILES = 100
_PLAIN_ON_WINDOWS = re.compile(r"[\w.:/\\=+-]+")


def timestamp() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def quote(word: str) -> str:
    """`word` as one argument in a command that the user is to type."""
    if sys.platform != "win32":
        return shlex.quote(word)
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    # Not list2cmdline, which leaves & and | bare, and whose \" ends the quotes for cmd.exe.
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'


def program() -> str:
    """How the user can run us again, even if the virtual environment is not active."""
    started = Path(sys.argv[0])
    if started.match("aggregator/__main__.py"):
        return f"{quote(sys.executable)} -m aggregator"
    if started.stem not in ("scrapy", "aggregator"):
        started = Path(sys.executable).with_name("scrapy")
    return started.stem if shutil.which(started.stem) else _as_typed(started)


def python() -> str:
    return _as_typed(Path(sys.executable))


def _as_typed(path: Path) -> str:
    here = Path.cwd()
    return quote(str(path.relative_to(here) if path.is_relative_to(here) else path))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def module_command(name: str) -> list[str]:
    return [sys.executable, "-P", "-m", name]


def module_options() -> dict[str, Any]:
    """For a process that runs a module of ours, with pipes to and from it."""
    options = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "env": os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},  # we may be in an egg
        "start_new_session": True,  # out of the way of Ctrl-C: it ends when its input does
    }
    if sys.platform == "win32":  # which has no sessions
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
    return options


async def start_module(name: str, **options: Any) -> asyncio.subprocess.Process:
    allow_subprocesses()
    program, *words = module_command(name)
    return await asyncio.create_subprocess_exec(program, *words, **module_options(), **options)


def on_stop_signal(callback: Callable[[], None]) -> None:
    """Before the handlers that are there, and even while the event loop is blocked."""

    def handle(usual: Callable[..., object], *details: object) -> None:
        callback()
        usual(*details)

    for number in (signal.SIGINT, signal.SIGTERM):
        if callable(usual := signal.getsignal(number)):
            with suppress(ValueError):  # not in the main thread
                signal.signal(number, partial(handle, usual))


def calm_garbage_collector() -> None:
    """Spare it the dictionaries, which live to the end, and most tokens, which die at once."""
    gc.freeze()
    gc.set_threshold(50_000, 5, 5)


def affordable_connections(wanted: int) -> int:
    """As many of `wanted` (0 for any number) as can be open without running out of files."""
    wanted = wanted or 10_000
    if sys.platform == "win32":
        return min(wanted, 200)  # select() takes 512 sockets
    import resource

    # An idle connection lingers for a moment beside each busy one.
    needed = 3 * wanted + _SPARE_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < needed:
        with suppress(ValueError, OSError):
            raised = needed if hard < 0 else min(needed, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
            soft = raised
    return wanted if soft < 0 else max(1, min(wanted, (soft - _SPARE_FILES) // 3))

"""Running a plan with the real spider, one at a time."""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, PIPE, STDOUT, Process
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from aggregator.errors import InputError
from aggregator.subprocesses import allow_subprocesses


class Runner:
    def __init__(self, settings: Sequence[str]) -> None:
        """`settings` are the server's own, as NAME=VALUE."""
        self._options = [f"--set={setting}" for setting in settings]
        self._lock = asyncio.Lock()
        self._process: Process | None = None

    async def run(self, name: str, plan: str) -> tuple[bool, str]:
        """Whether it succeeded, and what it printed."""
        if self._lock.locked():
            raise InputError("A plan is running already.")
        async with self._lock:
            with TemporaryDirectory() as folder:
                path = Path(folder, f"{name}.json")
                path.write_text(plan, "utf-8")
                command = ["-m", "scrapy", "crawl", "plan", "-a", f"plan={path}", *self._options]
                allow_subprocesses()
                self._process = await asyncio.create_subprocess_exec(
                    sys.executable, *command, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT
                )
                printed, _ = await self._process.communicate()
                return self._process.returncode == 0, printed.decode(errors="replace").strip()

    async def stop(self, _: object = None) -> None:
        if self._process and self._process.returncode is None:
            self._process.terminate()
            await self._process.wait()

"""Subprocesses for an event loop that has none, as the one that Scrapy uses on Windows.

That loop can't wait for a pipe, so threads do. The loop itself is given them, because Playwright
starts its driver on whichever loop is running.
"""

import asyncio
import subprocess
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from threading import Event, Thread
from typing import IO, Any

_CHUNK_BYTES = 2**16


def allow_subprocesses() -> None:
    """Make `asyncio.create_subprocess_exec` work on the running loop."""
    loop = asyncio.get_running_loop()
    if isinstance(loop, asyncio.BaseEventLoop) and "subprocess_exec" not in vars(loop):
        vars(loop)["subprocess_exec"] = partial(_subprocess_exec, loop.subprocess_exec)


async def _subprocess_exec(
    native: Callable[..., Any], make_protocol: Callable[[], Any], *command: Any, **options: Any
) -> Any:
    with suppress(NotImplementedError):
        return await native(make_protocol, *command, **options)
    protocol = make_protocol()
    return _Process(subprocess.Popen(command, bufsize=0, **options), protocol), protocol


class _Process(asyncio.SubprocessTransport):
    def __init__(self, process: subprocess.Popen[bytes], protocol: Any) -> None:
        super().__init__()
        self._process = process
        self._protocol = protocol
        self._loop = asyncio.get_running_loop()
        self._exited = asyncio.Event()
        files = enumerate([process.stdin, process.stdout, process.stderr])
        self._pipes = {
            number: (_Output if number else _Input)(file, number, self._tell)
            for number, file in files
            if file
        }
        protocol.connection_made(self)
        for work in (self._await_exit, *(pipe.run for pipe in self._pipes.values())):
            Thread(target=work, daemon=True).start()

    def _tell(self, event: str, *details: object) -> None:
        """From a thread."""
        self._call(getattr(self._protocol, event), *details)

    def _call(self, callback: Callable[..., object], *details: object) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(callback, *details)

    def _await_exit(self) -> None:
        self._process.wait()
        if 0 in self._pipes:
            self._pipes[0].close()
        self._tell("process_exited")
        self._call(self._exited.set)

    async def _wait(self) -> int:
        """What asyncio's `Process.wait` calls."""
        await self._exited.wait()
        return self._process.wait()

    def get_pid(self) -> int:
        return self._process.pid

    def get_returncode(self) -> int | None:
        return self._process.returncode

    def get_pipe_transport(self, fd: int) -> asyncio.BaseTransport | None:
        return self._pipes.get(fd)

    def send_signal(self, signal: int) -> None:
        self._process.send_signal(signal)

    def terminate(self) -> None:
        self._process.terminate()

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        for pipe in self._pipes.values():
            pipe.close()


class _Pipe(asyncio.Transport):
    def __init__(self, file: IO[bytes], number: int, tell: Callable[..., None]) -> None:
        super().__init__()
        self._file = file
        self._number = number
        self._tell = tell
        self._is_closing = False

    def run(self) -> None:
        with suppress(OSError), self._file:
            self._pump()
        self._is_closing = True
        self._tell("pipe_connection_lost", self._number, None)

    def _pump(self) -> None:
        raise NotImplementedError

    def is_closing(self) -> bool:
        return self._is_closing


class _Input(_Pipe):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._unsent: SimpleQueue[bytes | None] = SimpleQueue()

    def _pump(self) -> None:
        for data in iter(self._unsent.get, None):
            rest = memoryview(data)
            while rest:
                rest = rest[self._file.write(rest) :]

    def write(self, data: Any) -> None:
        if not self._is_closing:
            self._unsent.put(bytes(data))

    def close(self) -> None:
        self._is_closing = True
        self._unsent.put(None)


class _Output(_Pipe):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._is_wanted = Event()
        self._is_wanted.set()

    def _pump(self) -> None:
        while self._is_wanted.wait() and (data := self._file.read(_CHUNK_BYTES)):
            self._tell("pipe_data_received", self._number, data)

    def pause_reading(self) -> None:
        self._is_wanted.clear()

    def resume_reading(self) -> None:
        self._is_wanted.set()

    def close(self) -> None:
        self.resume_reading()  # to the end, where the thread closes the file

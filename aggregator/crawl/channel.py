"""Messages between the crawl and its helper process.

Threads keep the pipes going. The event loop would move one pipeful in each of its rounds, which
are long in a busy crawl, and the other process would stand idle.
"""

import pickle
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import IO

from aggregator.system import module_command, module_options

_LENGTH_BYTES = 8
_PIPE_BYTES = 2**20


def write_message(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_LENGTH_BYTES))
    pipe.write(message)
    pipe.flush()


def read_messages(pipe: IO[bytes]) -> Iterator[bytes]:
    """Until the other end is closed."""
    while size := int.from_bytes(pipe.read(_LENGTH_BYTES)):
        if len(message := pipe.read(size)) < size:
            return
        yield message


def pickled(value: object) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


class Channel:
    """To a module of ours in a process of its own. Raises OSError if that can't be started."""

    def __init__(self, module: str, on_message: Callable[[bytes | None], None]) -> None:
        """`on_message` is called in another thread, and with None once no more can come."""
        self._process = subprocess.Popen(
            module_command(module), pipesize=_PIPE_BYTES, **module_options()
        )
        self._unsent: SimpleQueue[bytes | None] = SimpleQueue()
        threading.Thread(target=self._write, daemon=True).start()
        threading.Thread(target=self._read, args=(on_message,), daemon=True).start()

    def send(self, message: bytes) -> None:
        self._unsent.put(message)

    def close(self) -> None:
        self._unsent.put(None)

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            while message := self._unsent.get():
                write_message(pipe, message)

    def _read(self, on_message: Callable[[bytes | None], None]) -> None:
        assert self._process.stdout
        # Stray output, as from a sitecustomize module, reads as a length beyond all memory.
        with suppress(OSError, MemoryError, OverflowError), self._process.stdout as pipe:
            for message in read_messages(pipe):
                on_message(message)
        on_message(None)
        self._process.wait()

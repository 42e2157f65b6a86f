"""The browser's only way out: a SOCKS5 proxy with the address check.

Ordinary requests never get this far, because we answer them ourselves. WebSockets do.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress

from aggregator.net.addresses import Address
from aggregator.net.messages import FetchError

Check = Callable[[str, int], Awaitable[Sequence[Address]]]
"""The addresses that a host and port may be reached at. Raises FetchError if none."""

_CONNECT_BY_NAME = b"\x05\x01\x00\x03"  # Chromium sends even an IP address as a name
_NO_LOGIN_NEEDED = b"\x05\x00"
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)


@asynccontextmanager
async def open_gate(check: Check | None) -> AsyncIterator[str]:
    """Gives the proxy's URL. Without a `check`, nothing is let through."""
    passing: set[asyncio.Task[None]] = set()

    def admit(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if check is None:
            writer.close()
            return
        passing.add(task := asyncio.create_task(_relay(check, reader, writer)))
        task.add_done_callback(passing.discard)
        task.add_done_callback(lambda _: writer.close())

    server = await asyncio.start_server(admit, "127.0.0.1", 0)
    try:
        yield f"socks5://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        server.close()
        for task in passing:
            task.cancel()


async def _relay(check: Check, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError, EOFError, ValueError, FetchError):
        _, login_methods = await reader.readexactly(2)
        await reader.readexactly(login_methods)
        writer.write(_NO_LOGIN_NEEDED)
        if await reader.readexactly(4) != _CONNECT_BY_NAME:
            return
        host = (await reader.readexactly(*await reader.readexactly(1))).decode("ascii")
        port = int.from_bytes(await reader.readexactly(2))
        address = min(await check(host, port), key=lambda address: address.version)
        far_reader, far_writer = await asyncio.open_connection(str(address), port)
        try:
            writer.write(_GRANTED)
            await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))
        finally:
            far_writer.close()


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while (data := await reader.read(2**16)) and not writer.is_closing():
            writer.write(data)
            await writer.drain()
    writer.close()

"""What is different on Windows, simulated."""

import asyncio
from pathlib import Path


class LoopWithoutSubprocesses(asyncio.SelectorEventLoop):
    """Scrapy's loop there, for the setting ASYNCIO_EVENT_LOOP."""

    _make_subprocess_transport = asyncio.BaseEventLoop._make_subprocess_transport


class OpenFiles:
    """An extension: a file can't be replaced while its name is a line of the file `held`."""

    def __init__(self):
        replace = Path.replace

        def replace_unless_held(path, target):
            if target.name in Path("held").read_text("utf-8").split():
                Path(f"refused-{target.name}").touch()
                raise PermissionError(13, "Access is denied")
            return replace(path, target)

        Path.replace = replace_unless_held

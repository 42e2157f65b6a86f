"""Under root, Playwright is given a launcher that becomes `nobody` and then Chromium.

The launcher runs this file alone, so it imports nothing of ours.
"""

import os
import pwd
import shlex
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

USER = "nobody"
REFUSAL = "under root, Chromium must run as the user nobody, and can't"
# Root's other variables may hold passwords.
_PASSED_ON = ("PATH", "LANG", "LC_", "TZ", "TMPDIR", "LD_LIBRARY_PATH", "FONTCONFIG_")


@contextmanager
def shared_tmpdir() -> Iterator[None]:
    """Programs started within get a TMPDIR that `nobody` can use, which root's own may not be.

    Playwright makes the browser's profile there, and has no option for another place.
    """
    ours = gettempdir()
    before = os.environ.get("TMPDIR")
    shared = next(filter(_is_open_to_all, (ours, "/tmp", "/var/tmp")), ours)
    os.environ["TMPDIR"] = os.path.realpath(shared)
    try:
        yield
    finally:
        if before is None:
            del os.environ["TMPDIR"]
        else:
            os.environ["TMPDIR"] = before


def _is_open_to_all(name: str) -> bool:
    folder = Path(name).resolve()
    return (
        os.access(folder, os.W_OK)
        and folder.stat().st_mode & stat.S_IRWXO == stat.S_IRWXO
        and all(parent.stat().st_mode & stat.S_IXOTH for parent in folder.parents)
    )


@contextmanager
def launcher(program: str) -> Iterator[str]:
    """The path of a script that takes the arguments of `program`."""
    source = (files("aggregator.browser") / "unprivileged.py").read_text("utf-8")
    command = shlex.join([sys.executable, "-I", "-S", "-c", source, program])
    with TemporaryDirectory() as folder:
        script = Path(folder, "launcher")
        script.write_text(f'#!/bin/sh\nexec {command} "$@"\n', "utf-8")
        script.chmod(0o700)
        yield str(script)


def _launch(command: list[str]) -> None:
    user = pwd.getpwnam(USER)
    if not (user.pw_uid and user.pw_gid):
        raise PermissionError("that user is root")
    option = next(word for word in command if word.startswith("--user-data-dir="))
    profile = option.partition("=")[2]
    os.chown(profile, user.pw_uid, user.pw_gid)
    os.setgroups([])
    os.setgid(user.pw_gid)
    os.setuid(user.pw_uid)
    os.chdir(profile)
    environment = {name: os.environ[name] for name in os.environ if name.startswith(_PASSED_ON)}
    try:
        os.execve(command[0], command, environment | {"HOME": profile})
    except PermissionError:
        raise PermissionError(
            f"that user may not run {command[0]}. Install Chromium for all users, "
            "or run Aggregator as an ordinary one"
        ) from None


if __name__ == "__main__":
    try:
        _launch(sys.argv[1:])
    except (OSError, KeyError) as error:
        sys.exit(f"{REFUSAL}: {error}")

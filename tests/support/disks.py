"""Disks that are full or read-only. Each gives the options for `Project.run`."""

import ctypes
import os
import resource
from contextlib import contextmanager

_DROP_CAPABILITY, _OVERRIDE_PERMISSIONS = 24, 1


def room_for(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@contextmanager
def full(folder):
    yield room_for(20_000)  # less than SQLite's shared-memory file, but enough for an export


@contextmanager
def read_only(folder):
    def obey_permissions():
        if os.geteuid() == 0:
            assert ctypes.CDLL(None).prctl(_DROP_CAPABILITY, _OVERRIDE_PERMISSIONS, 0, 0, 0) == 0

    modes = {path: path.stat().st_mode for path in [folder, *folder.rglob("*")]}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield {"preexec_fn": obey_permissions}
    finally:
        for path, mode in modes.items():
            path.chmod(mode)

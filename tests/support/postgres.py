"""A real PostgreSQL of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg
import pytest

from tests.support.project import find_program

PASSWORD = "s3cret-pw"
on_postgres = pytest.mark.parametrize("project", ["postgresql"], indirect=True)


class Postgres:
    def __init__(self):
        debian = map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self._bin = Path(find_program("PostgreSQL", *debian, "initdb")).resolve().parent
        self._folder = Path(tempfile.mkdtemp())
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._names = count()
        self._run("initdb", "-U", "crawler", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync")  # fmt: skip
        self.start()

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync=off"
        self._run("pg_ctl", "start", "-w", "-l", "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    def new_database(self):
        server, name = (
            f"postgresql://crawler:{PASSWORD}@127.0.0.1:{self.port}",
            f"db{next(self._names)}",
        )
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program, *words):
        command = [self._bin / program, "-D", "data", *words]
        subprocess.run(
            command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )

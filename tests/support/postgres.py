"""A real PostgreSQL of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import textwrap
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg
import pytest

from tests.support.project import find_program, wait_until

PASSWORD = "s3cret-pw"
_USER = "nobody" if os.geteuid() == 0 else None  # neither server runs as root
on_postgres = pytest.mark.parametrize("project", ["postgresql"], indirect=True)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def pgbouncer(postgres, mode):
    """Gives the port of a PgBouncer in front of `postgres`."""
    program, port = find_program("PgBouncer", "pgbouncer", "/usr/sbin/pgbouncer"), _free_port()
    settings = f"""
        [databases]
        * = host=127.0.0.1 port={postgres.port}
        [pgbouncer]
        listen_addr = 127.0.0.1
        listen_port = {port}
        unix_socket_dir =
        auth_type = scram-sha-256
        auth_file = users
        pool_mode = {mode}
        server_round_robin = 1
    """

    def is_listening():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "settings").write_text(textwrap.dedent(settings))
        Path(folder, "users").write_text(f'"crawler" "{PASSWORD}"\n')
        if _USER:
            shutil.chown(folder, _USER)
        with subprocess.Popen([program, "-q", "settings"], cwd=folder, user=_USER) as process:
            try:
                wait_until(is_listening)
                yield port
            finally:
                process.kill()


class Postgres:
    def __init__(self, *, fsync=False):
        self._fsync = fsync
        debian = map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self._bin = Path(find_program("PostgreSQL", *debian, "initdb")).resolve().parent
        self._folder = Path(tempfile.mkdtemp())
        (self._folder / "password").write_text(PASSWORD)
        if _USER:
            shutil.chown(self._folder, _USER)
        self.port = _free_port()
        self._names = count()
        self._run("initdb", "-U", "crawler", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync")  # fmt: skip
        self.start()

    @property
    def pid(self):
        return int((self._folder / "data/postmaster.pid").read_text().split()[0])

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync={self._fsync}"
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

    def tables(self, url):
        with psycopg.connect(url) as connection:
            query = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
            return connection.execute(query).fetchall()

    def _run(self, program, *words):
        command = [self._bin / program, "-D", "data", *words]
        subprocess.run(command, cwd=self._folder, user=_USER, check=True, stdout=subprocess.DEVNULL)

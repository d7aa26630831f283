"""A throwaway PostgreSQL on loopback, in a folder of its own."""

import hashlib
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg

from tests.harness import wait_for


def programs():
    """The folder of the server's programs, which distributions keep off PATH."""
    places = [
        *([Path(found).resolve().parent] if (found := shutil.which("initdb")) else []),
        *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True),
        Path(sys.prefix, "postgresql", "bin"),
    ]
    for place in places:
        if (place / "initdb").exists() and (place / "postgres").exists():
            return place
    raise SystemExit("PostgreSQL is not installed.")


class Postgres:
    def __init__(self):
        self.password = secrets.token_hex(12)
        self._programs = programs()
        self._folder = Path(tempfile.mkdtemp(prefix="studio-postgres-"))
        self._databases = set()
        self._as_owner = {"cwd": self._folder}
        if os.geteuid() == 0:  # It refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self._folder, nobody.pw_uid, nobody.pw_gid)
            self._as_owner |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def __enter__(self):
        (self._folder / "password").write_text(self.password)
        (self._folder / "password").chmod(0o644)
        options = ["--username=studio", "--pwfile=password", "--auth=scram-sha-256", "--no-sync"]
        command = [self._programs / "initdb", *options, "--encoding=UTF8", "--locale=C", "data"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **self._as_owner)
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        command = [self._programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port)]
        with (self._folder / "log").open("a") as log:
            self.process = subprocess.Popen([*command, "-k", ""], stdout=log, stderr=log, **self._as_owner)
        wait_for(self._answers, "PostgreSQL to start", 90)

    def crash(self):
        """It ends with no checkpoint and no goodbye, and replays its log at the next start."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(60)

    def url(self, name="postgres"):
        return f"postgres://studio:{self.password}@127.0.0.1:{self.port}/{name}"

    def database_for(self, folder):
        """The URL of a database that is empty the first time that it is asked for."""
        name = "test_" + hashlib.sha256(bytes(folder)).hexdigest()[:16]
        if name not in self._databases:
            with psycopg.connect(self.url(), autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name}")
            self._databases.add(name)
        return self.url(name)

    def _answers(self):
        assert self.process.poll() is None, (self._folder / "log").read_text()
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True


if __name__ == "__main__":
    print(programs())

"""One Studio per home. The one that runs holds a lock on a file, which says how to reach it."""

import errno
import json
import socket
import time
from dataclasses import asdict, dataclass
from typing import TextIO

from studio.errors import ConflictError, UnavailableError
from studio.home import Home, try_lock

HOST = "127.0.0.1"
DEFAULT_PORT = 4747
PORTS_TRIED = 20
START_PATIENCE = 10


@dataclass(frozen=True)
class Running:
    port: int
    token: str

    def link(self, project: str, code: str) -> str:
        """The code is in the fragment, which no request carries."""
        return f"http://{HOST}:{self.port}/?project={project}#code={code}"


def claim_home(home: Home) -> TextIO | Running:
    """The home's lock, or the Studio that holds it."""
    path = home.path / "studio.lock"
    deadline = time.monotonic() + START_PATIENCE
    while time.monotonic() < deadline:
        if lock := try_lock(path):
            lock.truncate(0)
            return lock
        try:
            return Running(**json.loads(path.read_text()))
        except ValueError:  # It is only starting, or it is a command that is looking, as we are.
            time.sleep(0.01)
    raise UnavailableError("home_locked", f"A process holds {path} but does not say where it listens.")


def find_running(home: Home) -> Running | None:
    if isinstance(found := claim_home(home), Running):
        return found
    found.close()
    return None


def announce(lock: TextIO, running: Running) -> None:
    lock.write(json.dumps(asdict(running)))
    lock.flush()


def listen(port: int | None, default: int = DEFAULT_PORT, host: str = HOST) -> socket.socket:
    """On the given port, or else on the first free one from the default."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for each in [port] if port is not None else [*range(default, min(default + PORTS_TRIED, 65_536)), 0]:
        try:
            return socket.create_server((host, each), family=family, backlog=2048)
        except OSError as error:
            reason = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used on {host}"
    raise ConflictError("port_unavailable", f"Port {port} {reason}. Pick another with --port.")

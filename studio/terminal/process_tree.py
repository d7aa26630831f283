"""Finding and ending every process that a session started.

No single test finds them all. A process belongs to a session if it is in the session's POSIX session
(true of orphans), carries its token in the environment (true after setsid), or descends from one that
does. A daemon that also wipes its environment is kept a descendant by `orphan_adopter`, on Linux.
"""

import contextlib
import os
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Callable

import psutil

TOKEN_VARIABLE = "STUDIO_SESSION_TOKEN"

# Each signal, and the seconds that processes get to obey it. SIGKILL repeats for those forked meanwhile.
ESCALATION = ((signal.SIGHUP, 1.0), (signal.SIGTERM, 1.0), *[(signal.SIGKILL, 1.0)] * 3)
PR_SET_CHILD_SUBREAPER = 36


def orphan_adopter() -> Callable[[], object]:
    """A call for between fork and exec, after which that process inherits its descendants' orphans."""
    if sys.platform != "linux":
        return lambda: None
    import ctypes

    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def end_tree(leader: int, token: str) -> None:
    """Blocks until the processes are gone. It reaps none, so the leader's exit status stays readable."""
    members: set[psutil.Process] = set()
    for number, grace in ESCALATION:
        members = _members(leader, token, known=members)
        if not members:
            return
        for process in members:
            with contextlib.suppress(psutil.Error):
                process.send_signal(number)
                process.resume()  # A stopped job acts on no signal but SIGKILL.
        deadline = time.monotonic() + grace
        while any(map(_alive, members)) and time.monotonic() < deadline:
            time.sleep(0.01)


def _members(leader: int, token: str, known: set[psutil.Process]) -> set[psutil.Process]:
    children: defaultdict[int, list[psutil.Process]] = defaultdict(list)
    found = []
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            children[process.ppid()].append(process)
            if process in known or os.getsid(pid) == leader or process.environ().get(TOKEN_VARIABLE) == token:
                found.append(process)
    for process in found:
        found.extend(children.pop(process.pid, []))
    return set(filter(_alive, found))


def _alive(process: psutil.Process) -> bool:
    try:
        # A zombie holds its ports until its last thread has gone.
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.Error:
        return False

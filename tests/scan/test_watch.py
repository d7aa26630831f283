import queue
import threading
from contextlib import suppress

import pytest
from watchfiles import _rust_notify

from studio.graph.model import Agent, Problem
from studio.scan.process import Service
from studio.scan.project import Scanner
from studio.scan.watch import Watcher
from studio.scan.wire import Pieces
from tests.scan.support import Project, chain, steps


def test_ignored_folders_are_pruned_before_watching(project: Project, monkeypatch: pytest.MonkeyPatch):
    for path in (
        "a/x.py",
        "node_modules/p/x.py",
        ".venv/lib/x.py",
        "env/pyvenv.cfg",
        "env/lib/x.py",
        "out/x.py",
    ):
        project.write(path, "")
    project.write(".gitignore", "out/")
    real, asked = _rust_notify.RustNotify, []
    monkeypatch.setattr(_rust_notify, "RustNotify", lambda *given: asked.append(given) or real(*given))
    scanner = Scanner(project.root)
    scanner.refresh()
    watcher = Watcher(scanner.tree, lambda paths: None)
    watcher.renew()
    watcher.close()
    ((folders, _, _, _, recursive, _),) = asked
    assert (sorted(folders), recursive) == ([str(project.root / name) for name in ("", "a", "env")], False)


def test_at_the_watch_limit_it_polls_and_says_so(project: Project, monkeypatch: pytest.MonkeyPatch):
    def refuse(*_):
        raise OSError("OS file watch limit reached.")

    monkeypatch.setattr(_rust_notify, "RustNotify", refuse)
    pieces = queue.SimpleQueue()

    def send(message):
        for piece in message.pieces.values() if isinstance(message, Pieces) else ():
            pieces.put(piece)
            if isinstance(piece, Agent):
                raise InterruptedError

    def serve():
        with suppress(InterruptedError):
            Service(project.root, send).run()

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    warning = pieces.get(timeout=30)
    assert isinstance(warning, Problem)
    assert (warning.code, warning.severity) == ("watch_limit", "warning")
    project.write("a/.tmp", chain("a", "go")).replace(project.root / "a/agent.py")
    assert steps(pieces.get(timeout=30)) == ["go"]
    thread.join()

"""The calls that attempts make. A later attempt of the same visit reuses those that completed."""

import time
from typing import Any

import sqlalchemy as sa

from studio.runtime.ledger import attempts
from studio.runtime.ledger.attempts import Cursor
from studio.runtime.ledger.book import Page
from studio.runtime.store.tables import calls

_COMPLETED = sa.select(calls.c.result).where(
    calls.c.key == sa.bindparam("call"), calls.c.status == "completed"
)
_UPDATE = calls.update().where(
    calls.c.run_id == sa.bindparam("run"),
    calls.c.attempt == sa.bindparam("at"),
    calls.c.key == sa.bindparam("call"),
)


def begin(page: Page, cursor: Cursor, key: str, capability: str, arguments: Any) -> str | None:
    """The cell of the result to reuse, if there is one."""
    attempts.hold(page, cursor)
    now = time.time()
    known: str | None = page.execute(_COMPLETED, {"call": key}).scalar()
    call = {"run_id": cursor.run_id, "attempt": cursor.position, "key": key, "capability": capability}
    state = {"status": "completed" if known else "running", "reused": bool(known), "result": known}
    times = {"started_at": now, "ended_at": now if known else None}
    page.execute(calls.insert(), {**call, **state, **times, "arguments": page.vault.seal(arguments)})
    page.announce(cursor.run_id)
    return known


def end(page: Page, cursor: Cursor, key: str, result: Any, *, reusable: bool) -> None:
    attempts.hold(page, cursor)
    values = {
        "status": "completed" if reusable else "failed",
        "result": page.vault.seal(result),
        "ended_at": time.time(),
    }
    page.execute(_UPDATE, {"run": cursor.run_id, "at": cursor.position, "call": key, **values})
    page.announce(cursor.run_id)

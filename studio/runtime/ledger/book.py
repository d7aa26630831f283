"""What the ledger's functions share: the transaction, and the executor that is writing."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeVar

import sqlalchemy as sa

from studio.runtime.changes import Changes
from studio.runtime.records import ACTIVE, RunStatus
from studio.runtime.store.database import Database, Row, Transaction
from studio.runtime.store.tables import runs
from studio.runtime.vault import Vault

T = TypeVar("T")

RUN = sa.select(runs).where(runs.c.id == sa.bindparam("run"))
LAST_CHANGE = sa.select(sa.func.coalesce(sa.func.max(runs.alias().c.change), 0))
STOPPED_SINCE = sa.select(runs.c.id, runs.c.status, runs.c.change).where(
    runs.c.change > sa.bindparam("since"), runs.c.status.not_in(ACTIVE)
)
NEXT_CHANGE = LAST_CHANGE.scalar_subquery() + 1
_UPDATE_RUN = runs.update().where(runs.c.id == sa.bindparam("run")).values(change=NEXT_CHANGE)
_STOP_RUN = _UPDATE_RUN.values(held=False).returning(runs.c.agent_id)


class Dispatcher(Protocol):
    """Sees to it that a queued segment of a run gets driven."""

    async def ready(self) -> None: ...

    def enqueue(self, tx: Transaction, run_id: str, segment: int) -> None: ...


@dataclass(frozen=True)
class Ledger:
    database: Database
    vault: Vault
    changes: Changes
    dispatcher: Dispatcher
    executor: str

    async def write(self, work: Callable[["Page"], T]) -> T:
        await self.dispatcher.ready()
        return await self.database.write(lambda tx: work(Page(self, tx)))


class Page:
    """One transaction on the ledger."""

    def __init__(self, ledger: Ledger, tx: Transaction) -> None:
        self.execute = tx.execute
        self.vault = ledger.vault
        self.executor = ledger.executor
        self.is_shared = ledger.database.server is not None
        self._ledger = ledger
        self.tx = tx

    def run(self, run_id: str) -> Row:
        return self.execute(RUN, {"run": run_id}).one()

    def set_status(self, run_id: str, status: RunStatus, **values: Any) -> None:
        self.execute(_UPDATE_RUN, {"run": run_id, "status": status, **values})
        self.announce(run_id, status)

    def stop(self, run_id: str, status: RunStatus, **values: Any) -> int:
        """Pause or end a run. Gives its agent, which may have a place free now."""
        self.announce(run_id, status)
        return int(self.execute(_STOP_RUN, {"run": run_id, "status": status, **values}).scalar_one())

    def enqueue(self, run_id: str, segment: int) -> None:
        self._ledger.dispatcher.enqueue(self.tx, run_id, segment)

    def announce(self, run_id: str, status: RunStatus | None = None) -> None:
        self.tx.effects.append(partial(self._ledger.changes.publish, run_id, status))

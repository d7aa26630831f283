"""Liveness in a cluster. Each commit is a heartbeat, in the database's own clock.

Silence counts only once this executor has itself been heard for as long. So a restart of the database, or
a stall that held everyone up, condemns no one.
"""

import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import sqlalchemy as sa

from studio.runtime.store.database import Database, Row, Transaction
from studio.runtime.store.tables import executors

if TYPE_CHECKING:
    from studio.runtime.store.postgres import Postgres

BEAT_SECONDS = 1
DEAD_AFTER = 10
# One that was only frozen needs its row when it thaws, to learn whether its last commit took effect.
REMEMBERED_SECONDS = 30 * 24 * 3600

_SILENCE = sa.extract("epoch", sa.func.clock_timestamp()) - executors.c.seen_at
_UNBURIED = sa.select(executors.c.id, executors.c.state, _SILENCE.label("silence")).where(
    executors.c.state != "buried"
)


class Heartbeats:
    def __init__(self, database: Database, server: "Postgres") -> None:
        self._database = database
        self._server = server

    async def beat(self) -> None:
        if time.monotonic() - self._server.last_turn > BEAT_SECONDS:
            await self._database.write(lambda tx: None)

    def dead(self, owners: Iterable[str], rows: Callable[[sa.Executable], Iterable[Row]]) -> set[str]:
        """Those of `owners`, and of the executors not yet buried, that have left or died."""
        is_steady = self._server.steady_for() >= DEAD_AFTER
        known = {
            row.id: row.state == "left" or (is_steady and row.silence > DEAD_AFTER) for row in rows(_UNBURIED)
        }
        return {each for each in (*owners, *known) if known.get(each, True)} - {self._database.executor}

    def bury(self, tx: Transaction, executor: str) -> None:
        """If it is alive after all, its next commit undoes this."""
        tx.execute(executors.update().where(executors.c.id == executor), {"state": "buried"})
        tx.execute(executors.delete().where(executors.c.state == "buried", _SILENCE > REMEMBERED_SECONDS))

"""Fires schedules. Every server runs one, and the transaction that moves a next fire on starts its run."""

import asyncio
import contextlib
import logging
import time
from functools import partial

import sqlalchemy as sa

from studio.runtime.ledger.book import Ledger, Page
from studio.runtime.store.outage import OutageError
from studio.runtime.store.trigger_tables import triggers
from studio.target.triggers import timing
from studio.target.triggers.receipts import Arrival, deliver
from studio.target.triggers.store import UPDATE, label_of

# Another server may add a schedule, and a timer does not count the time that the machine sleeps.
LONGEST_NAP = 1.0
logger = logging.getLogger(__name__)

_IS_DUE = triggers.c.next_fire <= sa.bindparam("now")
_DUE = sa.select(triggers.c.id).where(_IS_DUE)
_STILL_DUE = sa.select(triggers).where(triggers.c.id == sa.bindparam("trigger"), _IS_DUE)
_SOONEST = sa.select(sa.func.min(triggers.c.next_fire))


class Scheduler:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._task: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._task = asyncio.create_task(self._keep_time())

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await self._task

    async def fire_due(self, now: float) -> None:
        """A write each, so that one that fails holds up no other."""
        due = [row.id for row in self._ledger.database.rows(_DUE, {"now": now})]
        writes = (self._ledger.write(partial(_fire, trigger_id=each, now=now)) for each in due)
        for failure in await asyncio.gather(*writes, return_exceptions=True):
            if failure:
                raise failure

    async def _keep_time(self) -> None:
        while True:
            nap = LONGEST_NAP
            try:
                if (soonest := self._ledger.database.rows(_SOONEST)[0][0]) is not None:
                    if soonest <= (now := time.time()):
                        await self.fire_due(now)
                    nap = min(nap, max(0, soonest - now))
            except OutageError:
                pass  # The database says so itself, once.
            except Exception:
                logger.exception("A schedule could not fire, and will be tried again")
            await asyncio.sleep(nap)


def _fire(page: Page, trigger_id: str, now: float) -> None:
    if row := page.execute(_STILL_DUE, {"trigger": trigger_id, "now": now}).first():
        # Counting from now, not from the fire that was due, makes one run of all that were missed.
        following = timing.next_fire(row.kind, row.value, row.timezone, now)
        page.execute(UPDATE, {"trigger": row.id, "next_fire": following})
        deliver(page, Arrival(row.agent_id, row.kind, label_of(row), row.id), page.vault.open(row.input))

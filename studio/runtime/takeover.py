"""Seeing to it that every active run is being driven, by its owner and by no one else."""

import asyncio
import time
from functools import partial

from studio.runtime.dbos_dispatch import DbosDispatcher
from studio.runtime.driver import Driver
from studio.runtime.executors import Executor
from studio.runtime.heartbeats import Heartbeats
from studio.runtime.ledger import recovery
from studio.runtime.ledger.book import Ledger, Page

QUEUE_PATIENCE = 10


class Takeover:
    def __init__(
        self,
        ledger: Ledger,
        driver: Driver,
        dbos: DbosDispatcher,
        executor: Executor,
        heartbeats: Heartbeats | None,
    ) -> None:
        self._ledger = ledger
        self._database = ledger.database
        self._driver = driver
        self._dbos = dbos
        self._executor = executor
        self._heartbeats = heartbeats
        self._queued_since: dict[tuple[str, int], float] = {}

    async def look(self) -> None:
        if self._heartbeats:
            self._drop_lost_runs()
        if not (self._dbos.is_closed or self._driver.is_closing):
            await self._succeed_the_dead()
            await self._pick_up_own_runs()

    def _drop_lost_runs(self) -> None:
        """Others took them while this process was frozen or cut off. Their workers can commit nothing."""
        if driven := self._driver.driven():
            for run in self._database.rows(recovery.SEGMENTS, {"runs": list(driven)}):
                if run.segment > driven[run.id] or run.status == "failed":
                    self._driver.drop(run.id)

    async def _succeed_the_dead(self) -> None:
        owners = [row.owner for row in self._database.rows(recovery.OWNERS)]
        # In a cluster, a free lock proves a death only of those that share this home.
        unlocked = self._executor.dead(() if self._heartbeats else owners)
        silent = self._heartbeats.dead(owners, self._database.rows) if self._heartbeats else ()
        for dead in {*unlocked, *silent}:
            if not await self._ledger.write(partial(self._succeed, dead=dead, is_sure=dead in unlocked)):
                continue
            await self._dbos.recover([dead])
            if self._heartbeats:
                await self._database.write(partial(self._heartbeats.bury, executor=dead))
            if dead in unlocked:
                await asyncio.to_thread(self._executor.bury, dead)

    def _succeed(self, page: Page, dead: str, is_sure: bool) -> bool:
        """It may have been heard from while this write waited its turn."""
        if self._heartbeats and not is_sure and dead not in self._heartbeats.dead([dead], page.execute):
            return False
        recovery.take_over(page, dead)
        return True

    async def _pick_up_own_runs(self) -> None:
        """An outage can end a segment's task, or lose it between the queue and a server."""
        own, now = {"executor": self._ledger.executor}, time.monotonic()
        queued = [(run.id, run.segment) for run in self._database.rows(recovery.OLDEST_QUEUED, own)]
        self._queued_since = {each: self._queued_since.get(each, now) for each in queued}
        for each, since in self._queued_since.items():
            if now - since > QUEUE_PATIENCE:
                self._driver.drive(*each)
        running = self._database.rows(recovery.RUNNING, own)
        if undriven := [(run.id, run.segment) for run in running if not self._driver.is_driving(run.id)]:
            await self._ledger.write(partial(recovery.pick_up, segments=undriven))

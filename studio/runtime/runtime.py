"""The runtime's parts, put together, and the clock that keeps them up to date."""

import asyncio
import contextlib
import itertools
import logging
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from studio.errors import ConflictError
from studio.home import Home
from studio.runtime import sdk_copy
from studio.runtime.attempt_host import Services
from studio.runtime.changes import Changes
from studio.runtime.dbos_dispatch import DbosDispatcher
from studio.runtime.dispatch import DirectDispatcher
from studio.runtime.driver import Driver
from studio.runtime.environments import Environments
from studio.runtime.executors import Executor
from studio.runtime.ledger import lifecycle, pauses, recovery
from studio.runtime.ledger.book import LAST_CHANGE, STOPPED_SINCE, Ledger, Page
from studio.runtime.programs import Directory, Programs, Startable
from studio.runtime.reader import Reader
from studio.runtime.records import ACTIVE, UNFINISHED, Contract, Delivery, Run
from studio.runtime.revisions import Revisions
from studio.runtime.secret_store import SecretStore
from studio.runtime.signals import Signals
from studio.runtime.starter import Starter
from studio.runtime.store.database import Database
from studio.runtime.vault import Vault
from studio.runtime.workers.pool import Pool

TICK_SECONDS = 0.25
TICKS_PER_TAKEOVER = 8
TICKS_PER_PRUNING = 2_400
CLOSING_PATIENCE = 2
logger = logging.getLogger(__name__)


class Runtime:
    """A resident one dispatches through DBOS, and takes over from dead executors. A command's does not."""

    def __init__(
        self,
        home: Home,
        database: Database,
        directory: Directory,
        on_build: Callable[[], None],
        *,
        resident: bool,
        target: str = "local",
    ) -> None:
        def drive(run_id: str, segment: int) -> asyncio.Task[None]:
            return self.driver.drive(run_id, segment)

        self._directory = directory
        self._executor = executor = Executor(home)
        self._dbos = DbosDispatcher(database.engine, executor.id, drive) if resident else None
        self._clock: asyncio.Task[None] | None = None
        self._pool = Pool(partial(sdk_copy.import_root, home))
        self.vault = Vault(home)
        self.changes = Changes()
        self.ledger = Ledger(
            database, self.vault, self.changes, self._dbos or DirectDispatcher(drive), executor.id
        )
        self.secrets = SecretStore(database, self.vault)
        revisions = Revisions(database, home.path, executor.folder)
        self.environments = Environments(home, revisions.blob, on_build)
        self.programs = Programs(database, revisions, self.environments, self.secrets, self._pool)
        self.reader = Reader(database, self.vault, self.changes, home.folder("runs"), target)
        self.starter = Starter(self.ledger, self.programs)
        self.signals = Signals(self.ledger, self.programs)
        services = Services(self.ledger, self.reader, self.starter, self.signals, directory)
        self.driver: Driver = Driver(services, self.programs, home.folder("runs"))
        database.linger = self.driver.linger

    def start_clock(self) -> None:
        self._clock = asyncio.create_task(self._tick())

    async def warm_up(self) -> None:
        """Do now what the first run would otherwise wait for."""
        self._pool.warm_own_interpreter()
        await self.ledger.dispatcher.ready()

    async def run(self, run_id: str, *, wait: bool = False) -> Run:
        """With `wait`, once it has ended or paused."""
        while wait:
            await self.reader.wait_while(run_id, ACTIVE)
            if (run := await self.reader.run(run_id)).status not in ACTIVE:
                return run
        return await self.reader.run(run_id)

    async def contract(self, agent: Startable) -> Contract:
        program, definition = await self.programs.load(await self.programs.pin(agent))
        last, is_whole = await self.reader.last_input(agent.agent_id)
        is_valid = await self.programs.refusal(program, definition["entry"], last) is None
        schema = self.vault.mask(definition["steps"][definition["entry"]]["input_schema"])
        return Contract(schema, last, is_whole and is_valid)

    async def restart(self, run_id: str) -> str:
        self.reader.require(run_id)
        [run] = self.reader.summaries([run_id])
        return await self.starter.restart(run_id, await self._directory.find(run.project, run.agent))

    async def cancel(self, run_id: str) -> None:
        def write(page: Page) -> None:
            if (status := page.run(run_id).status) not in UNFINISHED:
                raise ConflictError("run_ended", f"The run has already ended: it is {status}.")
            lifecycle.cancel(page, run_id, self.reader.live_logs)

        self.reader.require(run_id)
        await self.ledger.write(write)

    async def cancel_own_runs(self) -> None:
        def write(page: Page) -> None:
            for run in page.execute(recovery.OWNED, {"executor": page.executor}).all():
                lifecycle.cancel(page, run.id, self.reader.live_logs)

        if self.ledger.database.rows(recovery.OWNED, {"executor": self._executor.id}):
            await self.ledger.write(write)

    async def answer(self, run_id: str, payload: Any) -> Delivery:
        """Send the signal that a run waits for. What is shown of its name and id may be masked."""
        self.reader.require(run_id)
        for row in self.ledger.database.rows(pauses.WAIT_OF, {"run": run_id}):
            wait = self.vault.open(row.details)
            return await self.signals.send(wait["signal"], wait["correlation_id"], payload, row.project_id)
        raise ConflictError("not_waiting", "The run no longer waits for an answer.")

    async def resume(self, run_id: str) -> None:
        self.reader.require(run_id)
        await self.ledger.write(lambda page: recovery.resume(page, run_id))

    async def expire_pauses(self) -> None:
        while self.ledger.database.rows(pauses.EXPIRED, {"now": time.time()}):
            await self.ledger.write(pauses.expire)

    async def close(self, patience: float = CLOSING_PATIENCE) -> None:
        if self._clock:
            self._clock.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await self._clock
        await self.driver.close(patience if self._dbos else 0)
        await self.environments.close()
        await self._pool.close()
        if self._dbos:
            await self._dbos.close()
        self._executor.close()

    async def _tick(self) -> None:
        heard = None
        for tick in itertools.count():
            try:
                await self.expire_pauses()
                heard = self._hear_others(heard)
                if self._dbos and tick % TICKS_PER_TAKEOVER == 0:
                    await self._take_over(self._dbos)
                if tick % TICKS_PER_PRUNING == TICKS_PER_PRUNING - 1:
                    await self.ledger.write(pauses.forget_old_signals)
            except Exception:
                logger.exception("The runtime's upkeep failed, and will be tried again")
            await asyncio.sleep(TICK_SECONDS)

    def _hear_others(self, since: int | None) -> int:
        """Another process may have cancelled a run that we drive, or ended one that we wait for."""
        database = self.ledger.database
        last = since if since is not None else database.rows(LAST_CHANGE)[0][0]
        for run in database.rows(STOPPED_SINCE, {"since": last}):
            last = max(last, run.change)
            if self.changes.is_watched(run.id) or (
                run.status == "cancelled" and self.driver.is_driving(run.id)
            ):
                self.changes.publish(run.id, run.status)
        return int(last)

    async def _take_over(self, dbos: DbosDispatcher) -> None:
        owners = [row.owner for row in self.ledger.database.rows(recovery.OWNERS)]
        for dead in self._executor.dead(owners):
            await self.ledger.write(partial(recovery.take_over, executor=dead))
            await dbos.recover([dead])
            await asyncio.to_thread(self._executor.bury, dead)

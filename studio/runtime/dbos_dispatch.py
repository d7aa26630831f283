"""Dispatch through a DBOS queue in our own database. One workflow is one segment of a run.

The executor that enqueues a segment begins it at once, since a dequeue takes as long as ten steps. The
workflow joins it at the queue's next poll. A segment is claimed by one commit, so it is never driven twice.
"""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

import sqlalchemy as sa

from studio.runtime.dispatch import Drive
from studio.runtime.once import Once
from studio.runtime.store.database import Transaction

if TYPE_CHECKING:
    from dbos import DBOS, DBOSClient

APPLICATION = "agent-studio"
APPLICATION_VERSION = "1"  # Left to DBOS, it would change with our code and strand pending runs.
QUEUE = "segments"
WORKFLOW = "segment"


class DbosDispatcher:
    _dbos: type[DBOS]
    _client: DBOSClient

    def __init__(self, engine: sa.Engine, executor: str, drive: Drive) -> None:
        self._engine = engine
        self._executor = executor
        self._drive = drive
        self._loop = asyncio.get_running_loop()
        self._launch: Once[None, None] = Once(size=1)
        self._is_wanted = False

    async def ready(self) -> None:
        self._is_wanted = True
        await self._launch.get(None, lambda: asyncio.to_thread(self._import_and_launch))

    def enqueue(self, tx: Transaction, run_id: str, segment: int) -> None:
        self._client.enqueue_in_transaction(
            tx.connection,
            {
                "workflow_name": WORKFLOW,
                "queue_name": QUEUE,
                "workflow_id": f"{run_id}:{segment}",
                "app_version": APPLICATION_VERSION,
            },
            run_id,
            segment,
        )
        tx.effects.append(lambda: self._drive(run_id, segment))

    async def recover(self, executors: list[str]) -> None:
        await self.ready()
        await asyncio.to_thread(self._dbos.recover_workflows, executors)

    async def close(self) -> None:
        if self._is_wanted:
            await self.ready()
            await asyncio.to_thread(self._dbos.destroy)

    def _import_and_launch(self) -> None:
        from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer

        @DBOS.workflow(name=WORKFLOW)
        async def segment(run_id: str, number: int) -> None:
            await asyncio.wrap_future(
                asyncio.run_coroutine_threadsafe(self._follow(run_id, number), self._loop)
            )

        serializer = DBOSPortableJSONSerializer()
        url = str(self._engine.url)
        DBOS.migrate(url)
        self._client = DBOSClient(
            system_database_engine=self._engine, serializer=serializer, application_name=APPLICATION
        )
        # Before the launch, since a queue that is registered later is found only at the next poll.
        self._client.register_queue(QUEUE)
        DBOS(
            config={
                "name": APPLICATION,
                "system_database_url": url,
                "system_database_engine": self._engine,
                "application_version": APPLICATION_VERSION,
                "executor_id": self._executor,
                "serializer": serializer,
                "log_level": "ERROR",
                "max_executor_threads": 4,
            }
        )
        DBOS.launch()
        self._dbos = DBOS

    async def _follow(self, run_id: str, segment: int) -> None:
        await asyncio.wait([self._drive(run_id, segment)])

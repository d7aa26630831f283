"""Dispatch through a DBOS queue in our own database.

One workflow holds the segments that one commit made due, since a workflow costs as much as five steps.

The executor that enqueues a segment begins it at once, since a dequeue takes as long as ten steps. The
workflow joins it at the queue's next poll. A segment is claimed by one commit, so it is never driven twice.
"""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from studio.runtime.dispatch import Drive
from studio.runtime.once import Once
from studio.runtime.store.database import Transaction

if TYPE_CHECKING:
    from dbos import DBOS, DBOSClient, EnqueueOptions

Segments = list[tuple[str, int]]

APPLICATION = "agent-studio"
APPLICATION_VERSION = "1"  # Left to DBOS, it would change with our code and strand pending runs.
QUEUE = "segments"
WORKFLOW = "segments"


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
        tx.together[self._enqueue_all].append((run_id, segment))
        tx.effects.append(lambda: self._drive(run_id, segment))

    def _enqueue_all(self, connection: sa.Connection, segments: Segments) -> None:
        options: EnqueueOptions = {
            "workflow_name": WORKFLOW,
            "queue_name": QUEUE,
            "app_version": APPLICATION_VERSION,
        }
        self._client.enqueue_in_transaction(connection, options, segments)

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
        async def segments(due: Any) -> None:
            await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._follow(due), self._loop))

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

    async def _follow(self, segments: Segments) -> None:
        await asyncio.wait([self._drive(run_id, segment) for run_id, segment in segments])

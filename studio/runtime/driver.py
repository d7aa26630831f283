"""The step loop. It drives one segment of a run: from a start or resume, to an end or pause."""

import asyncio
import contextlib
import logging
import time
from functools import partial
from pathlib import Path
from typing import Any

from studio.errors import StudioError
from studio.runtime import run_folders
from studio.runtime.attempt_host import AttemptHost, Services
from studio.runtime.decisions import Finish, decide
from studio.runtime.failures import LoadError, SupersededError
from studio.runtime.ledger import attempts, lifecycle, pauses
from studio.runtime.ledger.attempts import Cursor, Ending
from studio.runtime.ledger.book import RUN, Page
from studio.runtime.off_loop import off_loop_unless
from studio.runtime.programs import Programs, pin_of
from studio.runtime.records import ACTIVE, Failure, RunStatus, Wait
from studio.runtime.workers.pool import Program
from studio.worker.protocol import Definition

logger = logging.getLogger(__name__)


class Driver:
    def __init__(self, services: Services, programs: Programs, folders: Path) -> None:
        self._services = services
        self._ledger = services.ledger
        self._programs = programs
        self._folders = folders
        self._segments: dict[tuple[str, int], asyncio.Task[None]] = {}
        self._is_closing = False
        self._ledger.changes.subscribers.append(self._stop_if_cancelled)

    def drive(self, run_id: str, segment: int) -> asyncio.Task[None]:
        key = run_id, segment
        if key not in self._segments:
            self._segments[key] = asyncio.create_task(self._guarded(run_id, segment))
            self._segments[key].add_done_callback(lambda _: self._segments.pop(key))
        return self._segments[key]

    def linger(self) -> float:
        """With many runs in flight, each waits its turn for a worker anyway, so commits may be larger."""
        return min(len(self._segments) // 16, 12) / 1000

    def is_driving(self, run_id: str) -> bool:
        return any(driven == run_id for driven, _ in self._segments)

    async def drain(self) -> None:
        """Wait until no run is being driven."""
        while self._segments:
            await asyncio.wait(self._segments.values())

    async def close(self, patience: float) -> None:
        """Let attempts under way commit, for a while. The next executor takes over what is left."""
        self._is_closing = True
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.drain(), patience)
        for task in self._segments.values():
            task.cancel()
        await self.drain()

    def _stop_if_cancelled(self, run_id: str, status: RunStatus | None) -> None:
        if status == "cancelled":
            for (driven, _), task in self._segments.items():
                if driven == run_id:
                    task.cancel()

    async def _guarded(self, run_id: str, segment: int) -> None:
        try:
            await self._segment(run_id, segment)
        except SupersededError:
            return
        except StudioError as error:
            failure = error.failure if isinstance(error, LoadError) else Failure(error.code, error.message)
            await self._ledger.write(lambda page: _fail_segment(page, run_id, segment, failure))
        except Exception as error:
            logger.exception("Run %s could not be driven", run_id)
            failure = Failure("internal", f"The Studio could not go on with the run: {error!r}")
            await self._ledger.write(lambda page: _fail_segment(page, run_id, segment, failure))

    async def _segment(self, run_id: str, segment: int) -> None:
        [run] = self._ledger.database.rows(RUN, {"run": run_id})
        if self._is_closing or (run.status, run.segment) != ("queued", segment):
            return
        program, definition = await self._programs.load(pin_of(run))
        then: Cursor | Wait | Finish
        then = cursor = await self._ledger.write(
            lambda page: attempts.claim(page, run_id, segment, definition["entry"])
        )
        folder = self._folders / run_id
        try:
            await off_loop_unless(program.checkout.is_small, run_folders.prepare, folder, program.checkout)
            while isinstance(then, Cursor):
                cursor = then
                if (delay := cursor.started_at - time.time()) > 0:
                    await asyncio.sleep(delay)
                if self._is_closing:
                    await self._ledger.write(partial(_release, cursor=cursor))
                    return
                ending, then = await self._attempt(run.project_id, program, definition, cursor, folder)
                if isinstance(then, Cursor):
                    await self._advance(cursor, ending, then)
        finally:
            has_ended = isinstance(then, Finish) or self._services.reader.status(run_id) == "cancelled"
            await off_loop_unless(
                program.checkout.is_small, run_folders.tidy, folder, program.checkout, has_ended
            )
        if isinstance(then, Wait):
            await self._pause(program, cursor, ending, then)
        else:
            await self._finish(cursor, ending, then)

    async def _attempt(
        self, project_id: str, program: Program, definition: Definition, cursor: Cursor, folder: Path
    ) -> tuple[Ending, Cursor | Wait | Finish]:
        step = definition["steps"][cursor.step]
        key = f"{cursor.run_id}:{cursor.visit}"
        context = {"run_id": cursor.run_id, "attempts": cursor.number, "idempotency_key": key}
        job: dict[str, Any] = {
            "op": "attempt",
            "step": cursor.step,
            "input": cursor.input,
            "shared": cursor.shared,
        }
        async with self._programs.pool.lease(program) as lease:
            if step["max_attempts"] == 1:
                await self._ledger.write(lambda page: attempts.mark_dispatched(page, cursor))
            host = AttemptHost(self._services, project_id, cursor, lease)
            started_at = time.time()
            with self._services.reader.showing(cursor, host.output):
                try:
                    result = await lease.worker.do(
                        {**job, "context": context, "folder": str(folder)}, step["timeout"], host
                    )
                    await host.finish()
                finally:
                    host.abort()
        return decide(definition, cursor, result, started_at, host.output.lines(self._ledger.vault))

    async def _advance(self, cursor: Cursor, ending: Ending, then: Cursor) -> None:
        await self._ledger.write(lambda page: attempts.end(page, cursor, ending, then))

    async def _finish(self, cursor: Cursor, ending: Ending, finish: Finish) -> None:
        def write(page: Page) -> None:
            attempts.end(page, cursor, ending)
            lifecycle.finish(
                page, cursor.run_id, "failed" if finish.error else "completed", finish.output, finish.error
            )

        await self._ledger.write(write)

    async def _pause(self, program: Program, cursor: Cursor, ending: Ending, wait: Wait) -> None:
        refused: set[int] = set()
        while stored := await self._ledger.write(
            lambda page: pauses.pause(page, cursor, ending, wait, refused)
        ):
            if not await self._programs.refusal(program, wait.resume, stored.payload):
                return await self._ledger.write(
                    lambda page: pauses.answer(page, cursor, ending, wait, stored)
                )
            refused.add(stored.id)
        return None


def _release(page: Page, cursor: Cursor) -> None:
    """The open attempt never started, so it need not count as interrupted."""
    attempts.hold(page, cursor)
    page.set_status(cursor.run_id, "queued")


def _fail_segment(page: Page, run_id: str, segment: int, failure: Failure) -> None:
    run = page.run(run_id)
    if run.status in ACTIVE and run.segment == segment:
        lifecycle.fail(page, run, failure)

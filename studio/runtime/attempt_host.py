"""The host's side of one attempt: it takes the output, and answers the worker's requests."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from studio.capabilities import CAPABILITIES
from studio.errors import ConflictError, StudioError
from studio.runtime.failures import SupersededError
from studio.runtime.ledger import journal
from studio.runtime.ledger.attempts import Cursor
from studio.runtime.ledger.book import Ledger
from studio.runtime.programs import Directory
from studio.runtime.reader import Reader
from studio.runtime.signals import Signals
from studio.runtime.starter import Starter
from studio.runtime.store.outage import outlasts_outages
from studio.runtime.vault import digest
from studio.runtime.workers.output import Output
from studio.runtime.workers.pool import Lease
from studio.worker.protocol import Message

MAX_CALLS = 10_000
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Services:
    ledger: Ledger
    reader: Reader
    starter: Starter
    signals: Signals
    directory: Directory


class AttemptHost:
    def __init__(self, services: Services, project_id: str, cursor: Cursor, lease: Lease) -> None:
        self.output = Output()
        self.has_asked = False
        self._services = services
        self._project_id = project_id
        self._cursor = cursor
        self._lease = lease
        self._seen: Counter[str] = Counter()
        self._requests: set[asyncio.Task[None]] = set()
        self._is_over: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def on_output(self) -> None:
        self._services.ledger.changes.publish(self._cursor.run_id)

    def on_request(self, request: Message, reply: Callable[[Message], None]) -> None:
        self.has_asked = True
        task = asyncio.create_task(self._serve(request, reply))
        self._requests.add(task)
        task.add_done_callback(self._requests.discard)

    async def finish(self) -> None:
        """Calls under way take effect before the attempt ends. Only waits for children are cut short."""
        self._is_over.set_result(None)
        if self._requests:
            await asyncio.wait(self._requests)

    def abort(self) -> None:
        for task in self._requests:
            task.cancel()

    async def _serve(self, request: Message, reply: Callable[[Message], None]) -> None:
        try:
            with self._lease.waiting():
                if request["op"] == "fetch":
                    reply({"result": await self._services.reader.for_step(self._cursor, request["what"])})
                else:
                    reply({"result": await self._call(request["capability"], request["arguments"])})
        except StudioError as error:
            reply({"error": {"code": error.code, "message": error.message}})
        except SupersededError:
            self._lease.worker.kill()
        except Exception:
            logger.exception("A request from run %s failed", self._cursor.run_id)
            reply(
                {"error": {"code": "internal", "message": "The Studio failed to make the call. See its log."}}
            )

    async def _call(self, capability: str, arguments: dict[str, Any]) -> Any:
        ledger, cursor = self._services.ledger, self._cursor
        if self._seen.total() >= MAX_CALLS:
            raise ConflictError("call_limit", f"One attempt may make at most {MAX_CALLS:,} calls.")
        self._seen[alike := digest(capability, arguments)] += 1
        key = digest(cursor.run_id, cursor.visit, alike, self._seen[alike])
        if known := await ledger.write(lambda page: journal.begin(page, cursor, key, capability, arguments)):
            return ledger.vault.open(known)
        try:
            answer = await CAPABILITIES[capability](self, key, **arguments)
        except StudioError as error:
            refusal = {"error": {"code": error.code, "message": error.message}}
            await ledger.write(lambda page: journal.end(page, cursor, key, refusal, reusable=False))
            raise
        await ledger.write(
            lambda page: journal.end(page, cursor, key, answer.result, reusable=answer.reusable)
        )
        return answer.result

    @outlasts_outages
    async def start_child(self, name: str, input: Any, key: str) -> str:
        source = await self._services.directory.find(self._project_id, name)
        return await self._services.starter.start_child(source, input, self._cursor, key)

    async def child_result(self, run_id: str, timeout: float | None) -> dict[str, Any] | None:
        result = asyncio.create_task(self._services.reader.result_when_ended(run_id))
        try:
            either: list[asyncio.Future[Any]] = [result, self._is_over]
            await asyncio.wait(either, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
            return result.result() if result.done() else None
        finally:
            result.cancel()

    @outlasts_outages
    async def emit(self, type: str, payload: Any, key: str) -> dict[str, Any]:
        listeners = await self._services.directory.listeners(self._project_id, type)
        return asdict(await self._services.starter.emit(type, payload, key, listeners, self._cursor))

    @outlasts_outages
    async def signal(self, name: str, correlation_id: str, payload: Any, key: str) -> int:
        sent = await self._services.signals.send(
            name, correlation_id, payload, self._project_id, self._cursor, key
        )
        return sent.matched

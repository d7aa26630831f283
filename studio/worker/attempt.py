"""One attempt of one step."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import json
import os
import sys
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from pydantic_core import to_json

from studio.sdk.capabilities import Pending
from studio.sdk.context import Context
from studio.sdk.directives import Directive
from studio.sdk.errors import CapabilityError, RuleError
from studio.sdk.shared import Shared
from studio.worker.channel import Channel
from studio.worker.contracts import InvalidInputError
from studio.worker.loader import Loaded, place_of
from studio.worker.protocol import LOG_MARK, Message
from studio.worker.tracebacks import Place, Tracebacks, stack_places

T = TypeVar("T")


class Attempt:
    """Also the `Host` that the step's `ctx` speaks to."""

    def __init__(self, job: Message, loaded: Loaded, channel: Channel, tracebacks: Tracebacks) -> None:
        self.awaited: Awaitable[Any] | None = None
        self._job = job
        self._loaded = loaded
        self._channel = channel
        self._tracebacks = tracebacks
        self._step = loaded.agent.steps[job["step"]]
        self._unawaited: dict[object, tuple[str, list[Place], Pending[Any]]] = {}
        self._is_over = False
        self._pid = os.getpid()

    def run(self, loop: Callable[[], asyncio.AbstractEventLoop]) -> Message:
        job, step, tracebacks = self._job, self._step, self._tracebacks
        shared = Shared(job["shared"])
        context = Context(self, agent_name=self._loaded.agent.name, shared=shared, **job["context"])
        try:
            result = step.function(
                self._loaded.contracts[step.name].parse(job["input"], exact=False), context
            )
            if inspect.isawaitable(result):
                self.awaited = result
                result = loop().run_until_complete(self._await(result))
        except InvalidInputError as error:
            message = f"The input of step {step.name!r} is invalid. {error}"
            return _final(tracebacks.failure("invalid_input", message, [place_of(step)]))
        except BaseException as error:
            return {"failure": tracebacks.of_error(error, "exception"), "final": isinstance(error, RuleError)}
        finally:
            self._is_over = True
            for _, _, pending in self._unawaited.values():
                pending.close()
        for capability, places, _ in self._unawaited.values():
            message = (
                f"ctx.{capability}() was never awaited, so nothing was done. Await it, in an async def step."
            )
            return _final(tracebacks.failure("not_awaited", message, places))
        try:
            directive = dict(vars(step.check(result)))
            frames = tracebacks.frames([directive.pop("made_at")])
            return {"directive": directive, "shared": shared.snapshot(), "frames": frames}
        except RuleError as error:
            place = result.made_at if isinstance(result, Directive) else place_of(step)
            return _final(tracebacks.failure(error.code, str(error), [place]))

    async def _await(self, result: Awaitable[T]) -> T:
        try:
            return await result
        finally:
            leftovers = asyncio.all_tasks() - {asyncio.current_task()}
            for task in leftovers:
                task.cancel()
            if leftovers:
                await asyncio.wait(leftovers, timeout=1)

    def call(
        self,
        capability: str,
        arguments: dict[str, Any],
        read: Callable[[Any], T],
        error: type[CapabilityError] = CapabilityError,
    ) -> Pending[T]:
        ticket = object()

        async def perform() -> T:
            del self._unawaited[ticket]
            request = {"op": "call", "capability": capability, "arguments": arguments}
            reply = await asyncio.wrap_future(self._ask(request))
            if "error" in reply:
                raise error(**reply["error"])
            return read(reply["result"])

        pending = perform()
        self._unawaited[ticket] = capability, stack_places(sys._getframe()), pending
        return pending

    def fetch(self, what: str) -> Any:
        return self._ask({"op": "fetch", "what": what}).result()["result"]

    def _ask(self, request: Message) -> Any:
        if os.getpid() != self._pid:
            raise RuleError(
                "ctx works only in the step's own process. Pass a child process the data that it needs."
            )
        if self._is_over:
            raise RuleError(
                "This ctx belongs to an attempt that has ended. Use the ctx that the step was given."
            )
        return self._channel.ask(request)

    def log(self, level: str, message: str, data: dict[str, Any]) -> None:
        try:
            plain = json.loads(to_json(data, serialize_unknown=True), parse_constant=str)
        except ValueError:
            plain = repr(data)
        line = json.dumps([level, message.encode(errors="replace").decode(), plain or None])
        # Not sys.stdout, which a step may have redirected.
        with contextlib.suppress(ValueError):  # The step closed it.
            assert sys.__stdout__
            sys.__stdout__.write(f"{LOG_MARK}{line}\n")


def _final(failure: Message) -> Message:
    return {"failure": failure, "final": True}

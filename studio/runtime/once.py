"""Work that many callers want, done once."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

from studio.runtime.off_loop import take_turn

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


def detached(work: Awaitable[V]) -> asyncio.Future[V]:
    """A task that may outlive everyone who waits for it, so a failure that no one reads is not logged."""
    task = asyncio.ensure_future(work)
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    return task


class Once(Generic[K, V]):
    """Keeps the latest `size` results. Failures are not kept, and a caller that leaves cancels nothing."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._tasks: OrderedDict[K, asyncio.Future[V]] = OrderedDict()

    async def get(self, key: K, make: Callable[[], Awaitable[V]]) -> V:
        task = self._tasks.get(key)
        if task is None or (task.done() and (task.cancelled() or task.exception())):
            task = self._tasks[key] = detached(make())
            if len(self._tasks) > self._size:
                self._tasks.popitem(last=False)
        self._tasks.move_to_end(key)
        return await asyncio.shield(task)

    def forget(self, key: K) -> None:
        self._tasks.pop(key, None)


class Soon(Generic[K, V]):
    """A look at something that changes. Only callers who ask before it begins share it."""

    def __init__(self) -> None:
        self._waiting: dict[K, asyncio.Future[V]] = {}

    async def get(self, key: K, make: Callable[[], Awaitable[V]]) -> V:
        async def in_turn() -> V:
            try:
                await take_turn()
            finally:
                del self._waiting[key]
            return await make()

        if (task := self._waiting.get(key)) is None:
            task = self._waiting[key] = detached(in_turn())
        return await asyncio.shield(task)

"""Keeping blocking work away from the terminals."""

import asyncio
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_turns: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()


async def off_loop_unless(is_small: bool, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Small work is done in place: in a thread, it would fight for the GIL after each system call."""
    if not is_small:
        return await asyncio.to_thread(work, *arguments)
    await take_turn()
    return work(*arguments)


async def take_turn() -> None:
    """Callers go on one in each pass of the event loop, so a key press never waits behind a crowd of them."""
    async with _turns.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
        await asyncio.sleep(0)

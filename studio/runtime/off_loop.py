"""Keeping blocking work away from the terminals."""

import asyncio
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


async def off_loop_unless(is_small: bool, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Small work is done in place: in a thread, it would fight for the GIL after each system call."""
    return work(*arguments) if is_small else await asyncio.to_thread(work, *arguments)

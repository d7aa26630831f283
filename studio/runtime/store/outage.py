"""The time when a database server cannot be reached. Requests are refused, and runs wait."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from studio.errors import UnavailableError

T = TypeVar("T")
RETRY_SECONDS = 0.25


class OutageError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("database_down", "The database does not answer. Runs are kept; try again soon.")


async def outlasting(work: Callable[[], Awaitable[T]]) -> T:
    """For work that is safe to repeat."""
    while True:
        try:
            return await work()
        except OutageError:
            await asyncio.sleep(RETRY_SECONDS)

"""The time when a database server cannot be reached. Requests are refused, and runs wait."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, ParamSpec, TypeVar

from studio.errors import UnavailableError

P = ParamSpec("P")
T = TypeVar("T")
RETRY_SECONDS = 0.25


class OutageError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("database_down", "The database does not answer. Runs are kept; try again soon.")


def outlasts_outages(work: Callable[P, Awaitable[T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """For work that is safe to repeat, and whose caller must not hear of an outage."""

    async def patiently(*arguments: P.args, **keywords: P.kwargs) -> T:
        while True:
            try:
                return await work(*arguments, **keywords)
            except OutageError:
                await asyncio.sleep(RETRY_SECONDS)

    return patiently

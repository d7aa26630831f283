"""Dispatch for a one-shot command, which drives what it starts and leaves no daemon."""

import asyncio
from collections.abc import Callable

from studio.runtime.store.database import Transaction

Drive = Callable[[str, int], asyncio.Task[None]]


class DirectDispatcher:
    def __init__(self, drive: Drive) -> None:
        self._drive = drive

    async def ready(self) -> None:
        pass

    def enqueue(self, tx: Transaction, run_id: str, segment: int) -> None:
        tx.effects.append(lambda: self._drive(run_id, segment))

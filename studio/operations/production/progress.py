"""The deploys under way."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Protocol, TypeVar

from studio.errors import ConflictError, NotFoundError
from studio.operations.production.records import DeployProgress

T = TypeVar("T")


class Report(Protocol):
    def __call__(self, stage: str, lines: Sequence[str] = ()) -> None: ...


class Deploys:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self.on_stage: Callable[[str], None] = lambda stage: None
        self._on_change = on_change
        self._progress: dict[str, DeployProgress] = {}
        self._tasks: dict[str, asyncio.Future[object]] = {}

    def all(self) -> list[DeployProgress]:
        return list(self._progress.values())

    def cancel(self, deploy_id: str, project: str | None) -> None:
        if deploy_id not in self._tasks or project not in (None, self._progress[deploy_id].project):
            raise NotFoundError("unknown_deploy", "That deploy has ended, or is already switching over.")
        self._tasks[deploy_id].cancel()

    async def show(
        self, deploy_id: str | None, project: str, agent: str, work: Callable[[Report], Awaitable[T]]
    ) -> T:
        """Do the part of a deploy that changes nothing live, and so can be cancelled."""
        deploy_id = deploy_id or secrets.token_hex(6)
        if deploy_id in self._progress:
            raise ConflictError("already_exists", "A deploy with that id is under way.")
        self._progress[deploy_id] = DeployProgress(deploy_id, project, agent, "", [])

        def report(stage: str, lines: Sequence[str] = ()) -> None:
            if stage != self._progress[deploy_id].stage:
                self.on_stage(stage)
            self._progress[deploy_id] = replace(self._progress[deploy_id], stage=stage, lines=list(lines))
            self._on_change()

        task = asyncio.ensure_future(work(report))
        self._tasks[deploy_id] = task  # type: ignore[assignment]
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
            del self._tasks[deploy_id], self._progress[deploy_id]
            self._on_change()
        if task.cancelled():
            raise ConflictError("deploy_cancelled", "The deploy was cancelled. What was live still is.")
        return task.result()

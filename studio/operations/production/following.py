"""While a page is open, each target is asked what is new. Any of its servers can answer."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING

from studio.errors import StudioError
from studio.operations.on_target.runs import Since, get_activity
from studio.operations.production.standing import place_agents
from studio.runtime.records import RunSummary

if TYPE_CHECKING:
    from studio.operations.workspace import Workspace

POLL_SECONDS = 0.4
POLLS_PER_REFRESH = 8
RETRY_SECONDS = 2


async def follow_targets(workspace: Workspace, on_run: Callable[[RunSummary], None]) -> None:
    followers: dict[str, asyncio.Task[None]] = {}
    async with asyncio.TaskGroup() as group:
        while True:
            in_use = workspace.targets.in_use()
            for target in followers.keys() - in_use:
                followers.pop(target).cancel()
            for target in in_use - followers.keys():
                followers[target] = group.create_task(_follow(workspace, target, on_run))
            await asyncio.sleep(POLL_SECONDS)


async def _follow(workspace: Workspace, target: str, on_run: Callable[[RunSummary], None]) -> None:
    since, targets = 0, workspace.targets
    while True:
        with contextlib.suppress(StudioError):  # The target now carries the problem.
            for poll in itertools.count():
                if poll % POLLS_PER_REFRESH == 0:
                    await targets.refresh(target)
                    await place_agents(workspace, target)
                activity = await targets.call(target, get_activity, Since(since=since))
                since = activity.change
                for run in activity.runs:
                    on_run(targets.localised(target, run))
                await asyncio.sleep(POLL_SECONDS)
        await asyncio.sleep(RETRY_SECONDS)

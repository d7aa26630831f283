"""The requests about runs that a Studio and a target both take."""

from typing import Any

from pydantic import Field

from studio.operations.registry import Request
from studio.runtime.records import RunStatus


class StartRun(Request):
    agent: str
    """In a Studio, the absolute path of the agent's folder, or FILE:NAME. On a target, its name."""
    input: Any = None
    wait: bool = False
    """Answer once the run ends or pauses."""
    idempotency_key: str | None = None
    """Requests with one key get one run of this agent."""
    revision: str | None = None
    """In production, a revision to run other than the live one, such as a draft."""


class RunId(Request):
    id: str


class GetRun(RunId):
    wait: bool = False
    """Answer once the run ends or pauses."""


class AnswerRun(RunId):
    payload: Any = None


class ListRuns(Request):
    agent: str | None = None
    status: RunStatus | None = None
    before: str | None = None
    """The id of the last run on the previous page."""
    limit: int = Field(50, ge=1, le=1000)


class ListWaiting(Request):
    limit: int = Field(200, ge=1, le=1000)


class SendSignal(Request):
    name: str
    correlation_id: str
    payload: Any = None


class EmitEvent(Request):
    type: str
    payload: Any = None
    id: str | None = None
    """An event with an id that was seen before starts nothing."""

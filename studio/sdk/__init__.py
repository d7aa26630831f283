"""What an agent imports. It needs only the standard library and pydantic."""

from studio.sdk.agent import Agent, OnEvent, Pause, on_event
from studio.sdk.capabilities import RUN_FINISHED, RunError, RunHandle, RunResult
from studio.sdk.context import Context, StepRecord
from studio.sdk.directives import Directive, fail, goto, pause_until_signal, retry, terminate
from studio.sdk.errors import AgentDispatchError, CapabilityError, NotJsonError, TooLargeError

__all__ = [
    "RUN_FINISHED",
    "Agent",
    "AgentDispatchError",
    "CapabilityError",
    "Context",
    "Directive",
    "NotJsonError",
    "OnEvent",
    "Pause",
    "RunError",
    "RunHandle",
    "RunResult",
    "StepRecord",
    "TooLargeError",
    "fail",
    "goto",
    "on_event",
    "pause_until_signal",
    "retry",
    "terminate",
]

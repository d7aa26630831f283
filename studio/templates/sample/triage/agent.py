"""Sorts each ticket into a queue, and hands refunds to the refund agent."""

import json
import re
from pathlib import Path

from pydantic import BaseModel

from studio.sdk import (
    RUN_FINISHED,
    Agent,
    Context,
    Directive,
    Pause,
    RunResult,
    goto,
    on_event,
    pause_until_signal,
    terminate,
)

agent = Agent("triage", entry="classify", triggers=[on_event("ticket.opened")])

RULES = json.loads(Path(__file__).with_name("rules.json").read_text())


class Ticket(BaseModel):
    text: str = "My parcel is late. Where is it?"
    order: str | None = None


@agent.step(next=["hand_off", "enqueue"])
def classify(ticket: Ticket, ctx: Context) -> Directive:
    """Pick the queue whose words the ticket uses most."""
    words = set(re.findall(r"\w+", ticket.text.lower()))
    scores = {queue: len(words & set(cues)) for queue, cues in RULES.items()}
    ctx.logger.info("scored", scores)
    queue = max(scores, key=scores.__getitem__) if any(scores.values()) else "general"
    if queue == "refunds" and ticket.order:
        return goto("hand_off", ticket.order)
    return goto("enqueue", queue)


@agent.step(pause=Pause(RUN_FINISHED, resume="reply"))
async def hand_off(order: str, ctx: Context) -> Directive:
    """Start a refund, and pause until it ends, which may take a person a day."""
    return pause_until_signal(await ctx.agents.launch("refund", {"order": order}))


@agent.step(next=["enqueue"], terminal=True)
def reply(refund: RunResult, ctx: Context) -> Directive:
    """Tell the customer of their refund. If there was none, a person takes over."""
    if refund.status != "completed":
        return goto("enqueue", "refunds")
    return terminate({"reply": f"We have refunded {refund.output['amount']:.2f}. Sorry for the trouble."})


@agent.step(terminal=True)
def enqueue(queue: str, ctx: Context) -> Directive:
    """Leave the ticket to a team."""
    return terminate({"queue": queue})

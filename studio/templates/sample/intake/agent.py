"""Reads a customer's message, and announces it as a ticket."""

import re

from pydantic import BaseModel, Field

from studio.sdk import Agent, Context, Directive, goto, terminate

agent = Agent("intake", entry="redact")

CARD_NUMBER = re.compile(r"\b\d(?:[ -]?\d){12,18}\b")
ORDER_NUMBER = re.compile(r"\b[A-Z]-\d{4}\b")


class Message(BaseModel):
    text: str = Field(
        "The kettle in order A-1001 arrived broken. Please refund my card, 4242 4242 4242 4242.",
        min_length=1,
        description="What the customer wrote.",
    )


@agent.step(next=["announce"])
def redact(message: Message, ctx: Context) -> Directive:
    """Hide card numbers before the message goes any further."""
    text, count = CARD_NUMBER.subn("[card]", message.text)
    ctx.logger.info("redacted", card_numbers=count)
    return goto("announce", Message(text=text))


@agent.step(terminal=True)
async def announce(message: Message, ctx: Context) -> Directive:
    """Find the order that the message is about, and emit the ticket."""
    order = ORDER_NUMBER.search(message.text)
    ticket = {"text": message.text, "order": order[0] if order else None}
    await ctx.events.emit("ticket.opened", ticket)
    return terminate(ticket)

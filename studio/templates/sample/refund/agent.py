"""Pays small refunds at once, and asks a person about large ones."""

import csv
import hmac
import os
from pathlib import Path

from pydantic import BaseModel, Field

from studio.sdk import Agent, Context, Directive, Pause, fail, goto, pause_until_signal, terminate

agent = Agent("refund", entry="look_up")

LIMIT = 100
ONE_DAY = 86_400


class Request(BaseModel):
    order: str = Field("A-1002", description="An order number from orders.csv.")


class Order(BaseModel):
    order: str
    product: str
    amount: float


class Decision(BaseModel):
    approved: bool = False
    note: str = Field("", description="Why, if you decline.")


@agent.step(next=["review"], can_fail=True)
def look_up(request: Request, ctx: Context) -> Directive:
    """Find the order."""
    with Path(__file__).with_name("orders.csv").open() as file:
        orders = {row["order"]: row for row in csv.DictReader(file)}
    if request.order not in orders:
        return fail(f"There is no order {request.order}.")
    return goto("review", orders[request.order])


@agent.step(next=["pay"], pause=Pause("refund.decided", resume="decide"))
def review(order: Order, ctx: Context) -> Directive:
    """Let a small refund through; pause on a large one."""
    ctx.shared["order"] = order
    if order.amount < LIMIT:
        return goto("pay")
    ctx.logger.info("needs approval", product=order.product, amount=order.amount)
    return pause_until_signal("refund.decided", timeout=ONE_DAY)


@agent.step(next=["pay"], can_fail=True)
def decide(decision: Decision, ctx: Context) -> Directive:
    """Act on the person's answer."""
    return goto("pay") if decision.approved else fail(decision.note or "The refund was declined.")


@agent.step(terminal=True, max_attempts=1)
async def pay(_: None, ctx: Context) -> Directive:
    """Issue the receipt, at most once. It is signed if the secret RECEIPT_KEY is set."""
    receipt = dict(ctx.shared["order"])
    if key := os.environ.get("RECEIPT_KEY"):
        receipt["signature"] = hmac.new(key.encode(), repr(receipt).encode(), "sha256").hexdigest()
    await ctx.events.emit("refund.paid", receipt)
    return terminate(receipt)

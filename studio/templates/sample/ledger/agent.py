"""Books each paid refund, and writes its credit note."""

from decimal import Decimal
from pathlib import Path

from pydantic import BaseModel

from studio.sdk import Agent, Context, Directive, goto, on_event, terminate

agent = Agent("ledger", entry="split_tax", triggers=[on_event("refund.paid")])

TAX_RATE = Decimal("0.20")
CENT = Decimal("0.01")


class Refund(BaseModel):
    order: str = "A-1001"
    amount: Decimal = Decimal("39.90")


class Entry(BaseModel):
    order: str
    net: Decimal
    tax: Decimal


@agent.step(next=["write_note"])
def split_tax(refund: Refund, ctx: Context) -> Directive:
    """Split the amount into net and tax, to the cent."""
    net = (refund.amount / (1 + TAX_RATE)).quantize(CENT)
    return goto("write_note", Entry(order=refund.order, net=net, tax=refund.amount.quantize(CENT) - net))


@agent.step(terminal=True)
def write_note(entry: Entry, ctx: Context) -> Directive:
    """Write the credit note. A run keeps the files that its steps write."""
    Path("credit-note.txt").write_text(f"Credit note for {entry.order}\nNet {entry.net}\nTax {entry.tax}\n")
    return terminate(entry)

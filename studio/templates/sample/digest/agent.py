"""Sums up sales by product."""

import csv
from collections import Counter
from pathlib import Path

from pydantic import BaseModel, Field

from studio.sdk import Agent, Context, Directive, goto, terminate

agent = Agent("digest", entry="total")


class Request(BaseModel):
    top: int = Field(3, ge=1, description="How many products to name.")


@agent.step(next=["write"])
def total(request: Request, ctx: Context) -> Directive:
    """Add up each product's revenue."""
    revenue: Counter[str] = Counter()
    with Path(__file__).with_name("sales.csv").open() as file:
        for row in csv.DictReader(file):
            revenue[row["product"]] += round(int(row["units"]) * float(row["price"]) * 100)
    ctx.shared["cents"] = revenue.total()
    return goto("write", dict(revenue.most_common(request.top)))


@agent.step(terminal=True)
def write(best: dict[str, int], ctx: Context) -> Directive:
    """Put the best sellers into words."""
    total = ctx.shared["cents"]
    lines = [f"{product}: {cents / 100:,.2f} ({cents / total:.0%})" for product, cents in best.items()]
    return terminate({"revenue": total / 100, "best_sellers": lines})

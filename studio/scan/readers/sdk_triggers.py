"""The `triggers=` of an agent written with `studio.sdk`."""

from collections.abc import Iterator

from studio.graph.model import Problem, Trigger
from studio.scan.readers.base import argument_line, unresolved
from studio.scan.readers.sdk_steps import PACKAGE
from studio.scan.resolver.values import Call, leaves, options, text


def read_triggers(agent: Call) -> Iterator[Trigger | Problem]:
    for call in leaves(agent.arguments.get(None, "triggers", default=())):
        if isinstance(call, Call) and call.is_to(PACKAGE, "on_event", "on_schedule", "on_webhook"):
            yield from _read(call)
        else:
            yield unresolved("A trigger", agent.file, argument_line(agent.node, "triggers"))


def _read(call: Call) -> Iterator[Trigger | Problem]:
    given, place = call.arguments, (call.file, call.node.lineno)
    if call.is_to(PACKAGE, "on_event"):
        for type in map(text, options(given.get(0, "type"))):
            yield unresolved("This event's type", *place) if type is None else Trigger("event", type, *place)
    elif call.is_to(PACKAGE, "on_webhook"):
        for name in map(text, options(given.get(0, "name", default="default"))):
            yield (
                unresolved("This webhook's name", *place)
                if name is None
                else Trigger("webhook", name, *place)
            )
    else:
        zone = text(given.get(1, "timezone", "tz", default="UTC"))
        if zone is None:
            yield unresolved("This time zone", *place)
        for cron in map(text, options(given.get(0, "cron"))):
            yield (
                unresolved("This cron line", *place)
                if cron is None
                else Trigger("schedule", cron, *place, zone)
            )

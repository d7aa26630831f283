"""What makes a declared step graph wrong. The scanner and `studio check` apply the same rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from studio.graph.model import Agent, Problem


def check_graph(agent: Agent) -> Iterator[Problem]:
    """`agent.transitions` are as declared here: their targets need not exist."""
    steps = {step.name: step for step in agent.steps}
    for entry in agent.entry:
        if entry not in steps:
            message = f"The entry step {entry!r} does not exist. Add it, or change entry=."
            yield Problem("unknown_step", message, agent.file, agent.line, agent=agent.id)
    for transition in agent.transitions:
        if transition.target not in steps:
            message = f"Step {transition.source!r} leads to {transition.target!r}, which is not a step."
            yield Problem("unknown_step", message, transition.file, transition.line, agent=agent.id)

    sources = {transition.source for transition in agent.transitions}
    for step in agent.steps:
        if not (step.name in sources or step.terminal or step.can_fail or step.unresolved):
            message = f"Step {step.name!r} has no way out. Give it next=, pause= or terminal=True."
            yield Problem("dead_end", message, step.file, step.line, agent=agent.id)

    if agent.entry and steps.keys() >= set(agent.entry):
        reached = _reached(agent, agent.entry)
        if not any(steps[name].unresolved for name in reached & steps.keys()):
            for step in agent.steps:
                if step.name not in reached:
                    message = f"No step leads to {step.name!r}. Add it to a next=[...], or remove it."
                    yield Problem("unreachable_step", message, step.file, step.line, "warning", agent.id)


def _reached(agent: Agent, starts: Iterable[str]) -> set[str]:
    targets = defaultdict(list)
    for transition in agent.transitions:
        targets[transition.source].append(transition.target)
    reached: set[str] = set()
    pending = list(starts)
    while pending:
        if (name := pending.pop()) not in reached:
            reached.add(name)
            pending += targets[name]
    return reached

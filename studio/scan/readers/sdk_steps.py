"""One SDK step: what its decorator declares, and what its body does."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace

from studio.graph.model import CallSite, Problem, Step, Transition
from studio.scan.readers.awaiting import is_never_awaited
from studio.scan.readers.base import argument_line, describe, unresolved
from studio.scan.resolver.functions import UNSEEN, enter
from studio.scan.resolver.scopes import Frame, Scope
from studio.scan.resolver.tracing import Site, trace
from studio.scan.resolver.values import (
    UNKNOWN,
    Arguments,
    Call,
    Function,
    Instance,
    Symbol,
    Value,
    known,
    leaves,
    options,
    text,
)

PACKAGE = "studio.sdk"
RUN_FINISHED = "studio.run.finished"

_CONTEXT = "<ctx>"
_CAPABILITIES = frozenset({"agents", "events", "signals", "llm"})
_NAMING = {"agents.run": "agent", "agents.launch": "agent", "events.emit": "event", "signals.send": "signal"}
"""The capabilities whose first argument names something."""


@dataclass(frozen=True, slots=True)
class DeclaredStep:
    step: Step
    transitions: tuple[Transition, ...]
    problems: tuple[Problem, ...]


def read_step(function: Function, declared: Arguments, decorator: ast.expr, file: str) -> DeclaredStep:
    name = getattr(function.node, "name", "<lambda>")
    body = enter(function, Arguments((known(UNKNOWN), known(Symbol(_CONTEXT)))))
    transitions, problems = [], []

    def line_of(keyword: str) -> int:
        return argument_line(decorator, keyword) if isinstance(decorator, ast.Call) else decorator.lineno

    targets = list(dict.fromkeys(map(text, leaves(declared.get(None, "next", default=())))))
    for target in targets:
        if target is None:
            problems.append(unresolved(f"A step after {name!r}", file, line_of("next")))
        else:
            transitions.append(Transition(name, target, "next", file, line_of("next")))

    signal = resume = None
    if (pause := declared.get(None, "pause")) is not None:
        if isinstance(pause, Call) and pause.is_to(PACKAGE, "Pause"):
            signal, resume = text(pause.arguments.get(0, "signal")), text(pause.arguments.get(1, "resume"))
        if resume is not None:
            transitions.append(Transition(name, resume, "pause", file, line_of("pause"), signal))
        if signal is None or resume is None:
            problems.append(unresolved(f"The pause of {name!r}", file, line_of("pause")))

    calls, misuses = _capability_calls(body)
    step = replace(
        describe(name, function, body),
        calls=calls,
        terminal=bool(declared.get(None, "terminal")),
        can_fail=bool(declared.get(None, "can_fail")),
        pause=signal,
        unresolved=None in targets or (pause is not None and resume is None),
    )
    problems += [*misuses, *_undeclared(step, body, targets, pause is not None)]
    return DeclaredStep(step, tuple(transitions), tuple(problems))


def _undeclared(step: Step, body: Frame, targets: list[str | None], pauses: bool) -> Iterator[Problem]:
    for node, scope in body.returns:
        for directive in options(scope.evaluate(node)):
            if isinstance(directive, Call):
                for action, fix in _faults(directive, step, targets, pauses):
                    message = f"Step {step.name!r} {action} without declaring it. Add {fix}."
                    yield Problem("undeclared_transition", message, directive.file, directive.node.lineno)


def _faults(
    directive: Call, step: Step, targets: list[str | None], pauses: bool
) -> Iterator[tuple[str, str]]:
    if directive.is_to(PACKAGE, "goto") and None not in targets:
        for target in map(text, options(directive.arguments.get(0, "step"))):
            if target is not None and target not in targets:
                yield f"goes to {target!r}", f"{target!r} to next=[...]"
    elif directive.is_to(PACKAGE, "terminate") and not step.terminal:
        yield "ends the run", "terminal=True"
    elif directive.is_to(PACKAGE, "fail") and not step.can_fail:
        yield "fails the run", "can_fail=True"
    elif directive.is_to(PACKAGE, "pause_until_signal"):
        awaited = directive.arguments.get(0, "signal")
        is_child = isinstance(awaited, Call) and _capability(awaited.callee) == "agents.launch"
        signal = RUN_FINISHED if is_child else text(awaited)
        if not pauses or (signal and step.pause and signal != step.pause):
            shown = "RUN_FINISHED" if is_child else repr(signal) if signal else "signal"
            yield f"pauses on {shown}" if signal else "pauses", f"pause=Pause({shown}, resume=...)"


def _capability_calls(body: Frame) -> tuple[tuple[CallSite, ...], list[Problem]]:
    calls, problems = [], []
    traced = trace(body, _hands_on_context)
    entered = {frame.node for frame, _ in traced}
    # A nested function may be handed to a library, and never be called in sight.
    for frame, _ in traced:
        for node, scope in frame.definitions:
            if not isinstance(node, ast.ClassDef) and node not in entered:
                entered.add(node)
                traced += trace(enter(Function(node, scope), UNSEEN, frame), _hands_on_context)

    for frame, sites in traced:
        for site in sites:
            callee = site.callee() if _is_local(site.node.func, site.scope) else None
            if capability := _capability(callee):
                names = options(site.arguments().get(0, "name", "type")) if capability in _NAMING else (None,)
                for target in map(text, names):
                    calls.append(CallSite(capability, target, site.file, site.line))
                    if target is None and capability in _NAMING:
                        problems.append(
                            unresolved(f"This {_NAMING[capability]}'s name", site.file, site.line)
                        )
            if not site.awaited and (capability or _is_async_helper(site)) and is_never_awaited(site, frame):
                called = site.scope.module.excerpt(site.node.func)
                message = f"{called}() is never awaited, so it never happens. Await it, in an async def."
                problems.append(Problem("not_awaited", message, site.file, site.line))
    return tuple(dict.fromkeys(calls)), problems


def _capability(callee: Value) -> str | None:
    if isinstance(callee, Symbol) and callee.within(_CONTEXT):
        parts = callee.dotted.split(".")[1:]
        if len(parts) == 2 and parts[0] in _CAPABILITIES:
            return ".".join(parts)
    return None


def _is_async_helper(site: Site) -> bool:
    if not _hands_on_context(site) or not isinstance(callee := site.callee(), Function):
        return False
    node = callee.node
    # A decorator may make it a plain function, and a generator is iterated rather than awaited.
    is_coroutine = isinstance(node, ast.AsyncFunctionDef) and not node.decorator_list
    return is_coroutine and not any(isinstance(inner, ast.Yield) for inner in ast.walk(node))


def _hands_on_context(site: Site) -> bool:
    scope = site.scope
    if any(_is_local(node, scope) and _holds_context(scope.evaluate(node)) for node in site.references()):
        return True
    if not _is_local(site.node.func, scope) or not isinstance(callee := site.callee(), Function):
        return False
    given = (*callee.bound, *(value for _, value in callee.keywords))
    return bool(callee.scope.frame.callers) or any(_holds_context(value.get()) for value in given)


def _holds_context(value: Value) -> bool:
    if isinstance(value, Instance):
        given = (*value.arguments.positional, *(argument for _, argument in value.arguments.keywords))
        return any(_holds_context(argument.get()) for argument in given)
    if not (isinstance(value, Symbol) and value.within(_CONTEXT)):
        return False
    return value.dotted == _CONTEXT or value.dotted.split(".")[1] in _CAPABILITIES


def _is_local(node: ast.expr, scope: Scope) -> bool:
    """Only a function's own names can lead to `ctx`, so no other is worth resolving."""
    while isinstance(node, ast.Attribute):
        node = node.value
    if isinstance(node, ast.Call):
        return any(_is_local(argument, scope) for argument in Site(node, scope).references())
    return isinstance(node, ast.Name) and scope.find(node.id)[1].parent is not None

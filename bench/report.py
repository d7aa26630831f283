"""Results and the machine that gave them, as text."""

import os
import platform
import subprocess
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from bench import peers
from bench.results import Case, Comparison, Result

TIMES = "\N{MULTIPLICATION SIGN}"


def machine() -> dict[str, Any]:
    return {
        "processor": _processor(),
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 1e9),
        "system": f"{platform.system()} {platform.release()} {platform.machine()}",
        "versions": {"Python": platform.python_version(), "Agent Studio": _ours(), **peers.versions()},
        "load_before": os.getloadavg()[0],
    }


def render(found: dict[str, Any], results: list[Result]) -> str:
    comparisons = [_comparison(each) for each in results if isinstance(each, Comparison)]
    cases = [_case(each) for each in results if isinstance(each, Case)]
    facts = [
        f"{found['processor']}, {found['cores']} cores, {found['memory_gb']} GB, {found['system']}",
        ", ".join(f"{name} {number}" for name, number in found["versions"].items()),
        f"Load average: {found['load_before']:.2f} before, {found['load_after']:.2f} after",
    ]
    parts = [
        _table(["Row", "Studio", "Peer", "Peer's figure", "Ratio", "Must", "Goal"], comparisons),
        _table(["Case", "Figures", "Growth", "Limit"], cases),
        "\n".join(f"{each.name}: {each.note}" for each in results if each.note),
        "\n".join(facts),
    ]
    return "\n\n".join(filter(None, parts))


def _comparison(row: Comparison) -> list[str]:
    ours, peer = (f"{_number(median(samples))} {row.unit}" for samples in (row.ours, row.peer))
    verdicts = [
        _verdict(f"{each:g}{TIMES}", row.reaches(each)) if each else "" for each in (row.must, row.goal)
    ]
    return [row.name, ours, row.peer_name, peer, _number(row.ratio) + TIMES, *verdicts]


def _case(case: Case) -> list[str]:
    figures = "; ".join(f"{size}: {_number(figure)} {case.unit}" for size, figure in case.figures.items())
    growth = "" if case.growth is None else _number(case.growth) + TIMES
    limit = f"under {case.under} {case.unit}" if case.under else f"within {case.within}{TIMES}"
    return [case.name, figures, growth, _verdict(limit, case.met)]


def _verdict(target: str, met: bool | None) -> str:
    return "" if met is None else f"{target} {'met' if met else 'MISSED'}"


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _table(head: list[str], rows: list[list[str]]) -> str:
    """In Markdown, to be pasted into the docs."""
    if not rows:
        return ""
    widths = [max(map(len, column)) for column in zip(head, *rows, strict=True)]
    lines = [head, ["-" * width for width in widths], *rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    for line in info.read_text().splitlines() if info.exists() else ():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def _ours() -> str:
    command = ["git", "describe", "--always", "--dirty"]
    commit = subprocess.run(command, cwd=peers.CHECKOUT, capture_output=True, text=True).stdout.strip()
    return f"{version('agent-studio-local')} {commit}".strip()

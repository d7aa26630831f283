"""A run, for a person to read."""

import json
import shlex
from typing import Any

from studio.cli.output import say

_MARKS = {
    "completed": ("✓", "green"),
    "failed": ("✗", "red"),
    "retried": ("↻", "yellow"),
    "running": ("…", "blue"),
}
_COLOURS = {"completed": "green", "paused": "yellow", "failed": "red"}
_RUN_FINISHED = "studio.run.finished"  # As in the SDK, which would bring pydantic with it.


def awaited_child(run: dict[str, Any]) -> str | None:
    wait = run["wait"]
    return wait["correlation_id"] if wait and wait["signal"] == _RUN_FINISHED else None


def print_run(run: dict[str, Any]) -> None:
    for attempt in run["attempts"]:
        mark, colour = _MARKS.get(attempt["status"], ("-", None))
        again = f" (attempt {attempt['number'] + 1})" if attempt["number"] else ""
        took = (
            f"  {(attempt['ended_at'] - attempt['started_at']) * 1000:,.0f} ms" if attempt["ended_at"] else ""
        )
        say(f"{mark} {attempt['step']}{again}{took}", fg=colour)
        for line in attempt["logs"]:
            data = "" if line["data"] is None else f" {json.dumps(line['data'], ensure_ascii=False)}"
            say(f"    {line['message']}{data}", dim=True)
        for call in attempt["calls"]:
            say(
                f"    {call['capability']} {call['arguments'].get('name') or call['arguments'].get('type')}",
                dim=True,
            )
    say(f"{run['agent']} {run['id']} {run['status']}", bold=True, fg=_COLOURS.get(run["status"]))
    if run["status"] == "completed":
        say(json.dumps(run["output"], indent=2, ensure_ascii=False))
    if error := run["error"]:
        for frame in error["frames"]:
            say(
                f'  File "{frame["file"]}", line {frame["line"]}, in {frame["function"]}\n    {frame["code"]}'
            )
        say(error["message"], fg="red")
    if child := awaited_child(run):
        say(f"It waits for a child agent. See: studio runs {child}")
    elif wait := run["wait"]:
        where = [] if run["target"] == "local" else ["--target", run["target"]]
        command = shlex.join(["studio", "signal", wait["signal"], wait["correlation_id"], *where])
        say(f"Answer it with: {command} --payload JSON")
    if run["interrupted"]:
        say(f"The Studio stopped in mid-run. Go on with: studio resume {run['id']}")
    if run["folder"]:
        say(f"The files that it wrote are in {run['folder']}")

"""What makes a schedule wrong. `studio check`, a deploy and adding one by hand apply the same rules."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from studio.errors import InvalidError
from studio.target.triggers.timing import require_a_fire
from studio.worker.protocol import Definition, TriggerDefinition

if TYPE_CHECKING:
    from studio.runtime.runtime import Runtime
    from studio.runtime.workers.pool import Program


async def check_schedule(runtime: Runtime, program: Program, entry: str, given: TriggerDefinition) -> None:
    require_a_fire(given["kind"], given["value"], given["timezone"], time.time())
    if refusal := await runtime.programs.refusal(program, entry, given["input"]):
        message = f"Step {entry!r} refuses the input of the schedule {given['value']!r}: {refusal}"
        raise InvalidError("invalid_input", message)


async def declared_faults(
    runtime: Runtime, program: Program, definition: Definition
) -> list[tuple[TriggerDefinition, InvalidError]]:
    faults = []
    for each in definition["triggers"]:
        if each["kind"] != "schedule":
            continue
        try:
            await check_schedule(runtime, program, definition["entry"], each)
        except InvalidError as error:
            faults.append((each, error))
        if runtime.vault.mask(each["input"]) != each["input"]:  # A definition is stored masked.
            message = "A schedule's input holds a secret. Read it from os.environ in the step."
            faults.append((each, InvalidError("invalid_input", message)))
    return faults

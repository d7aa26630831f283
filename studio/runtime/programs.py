"""From an agent's source, or a run's pin, to something that a worker can load."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from studio.runtime.dependencies import Needs, needs_of
from studio.runtime.environments import Environments
from studio.runtime.failures import LoadError
from studio.runtime.ledger.lifecycle import Pin
from studio.runtime.records import Failure
from studio.runtime.revisions import Revisions
from studio.runtime.secret_store import SecretStore
from studio.runtime.store.database import Row
from studio.runtime.workers.pool import Pool, Program
from studio.worker.protocol import Definition

VALIDATION_TIMEOUT = 30


@dataclass(frozen=True)
class Source:
    """An agent in a working copy."""

    project_id: str
    root: Path
    file: str
    name: str
    agent_id: int


class Directory(Protocol):
    """Finds a project's agents, as its map shows them."""

    async def find(self, project_id: str, name: str) -> Source: ...

    async def listeners(self, project_id: str, event_type: str) -> list[Source]: ...


@dataclass(frozen=True)
class Programs:
    revisions: Revisions
    environments: Environments
    secrets: SecretStore
    pool: Pool

    async def pin(self, source: Source) -> Pin:
        needs = needs_of(source.root, (source.root / source.file).parent)
        revision = await self.revisions.snapshot(source.root, source.file, source.name)
        return Pin(source.project_id, source.agent_id, source.name, revision, needs.dump())

    async def from_source(self, source: Source) -> tuple[Program, Definition]:
        return await self.load(await self.pin(source))

    async def load(self, pin: Pin) -> tuple[Program, Definition]:
        needs = Needs.load(pin.environment)
        interpreter = await self.environments.interpreter(needs, pin.project_id, pin.agent)
        checkout = await self.revisions.checkout(pin.revision)
        secrets = tuple(self.secrets.values(pin.agent_id).items())
        program = Program(checkout, interpreter, pin.agent_id, secrets, needs.missing_module_hint)
        definition = await self.pool.definition(program)
        if definition["entry"] not in definition["steps"]:
            message = f"The entry step {definition['entry']!r} does not exist. Add it, or change entry=."
            raise LoadError(Failure("unknown_step", message))
        return program, definition

    async def refusal(self, program: Program, step: str, input: Any) -> str | None:
        """Why the step's contract refuses this input, if it does."""
        async with self.pool.lease(program) as lease:
            job = {"op": "validate", "step": step, "input": input, "exact": True}
            result = await lease.worker.do(job, VALIDATION_TIMEOUT)
        refusal: str | None = result["failure"]["message"] if "failure" in result else result["refusal"]
        return refusal


def pin_of(row: Row) -> Pin:
    return Pin(row.project_id, row.agent_id, row.agent, row.revision, row.environment)

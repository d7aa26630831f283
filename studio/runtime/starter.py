"""The three ways that a run starts: by hand, as a child agent, and on an event."""

from dataclasses import dataclass
from typing import Any

from studio.errors import InvalidError
from studio.runtime.arguments import checked_name, checked_payload
from studio.runtime.failures import LoadError
from studio.runtime.ledger import lifecycle
from studio.runtime.ledger.attempts import Cursor
from studio.runtime.ledger.book import Ledger, Page
from studio.runtime.ledger.lifecycle import NewRun, Pin
from studio.runtime.programs import Programs, Source
from studio.runtime.records import Emission, Failure
from studio.runtime.vault import digest


@dataclass(frozen=True)
class Starter:
    ledger: Ledger
    programs: Programs

    async def start(self, source: Source, input: Any, *, live: bool) -> str:
        input = checked_payload(input, "The input")
        new = NewRun(await self._admit(source, input), input, "manual", live)
        return await self.ledger.write(lambda page: lifecycle.create(page, new)[0])

    async def start_child(self, source: Source, input: Any, cause: Cursor, key: str) -> str:
        dedupe_key = digest("child", source.agent_id, key)
        for known in self.ledger.database.rows(lifecycle.BY_DEDUPE_KEY, {"key": dedupe_key}):
            return str(known.id)  # Whatever has become of the child's code since.
        new = NewRun(await self._admit(source, input), input, "child", cause=cause, dedupe_key=dedupe_key)
        return await self.ledger.write(lambda page: lifecycle.create(page, new)[0])

    async def emit(
        self,
        type: str,
        payload: Any,
        event_id: str | None,
        listeners: list[Source],
        cause: Cursor | None = None,
    ) -> Emission:
        """A listener that is broken, or refuses the payload, gets a failed run: no event vanishes unseen."""
        identity = (
            checked_name(type, "The event's type"),
            event_id and checked_name(event_id, "The event's id"),
        )
        payload = checked_payload(payload, "The payload")
        pins = [await self._pin_or_failure(source) for source in listeners]

        def create_all(page: Page) -> Emission:
            created = []
            for pin, failure in pins:
                key = digest("event", pin.agent_id, *identity) if event_id else None
                run_id, is_new = lifecycle.create(
                    page, NewRun(pin, payload, "event", cause=cause, dedupe_key=key)
                )
                if failure and is_new:
                    lifecycle.finish(page, run_id, "failed", error=failure)
                created.append((run_id, is_new))
            if not created:
                return Emission("unmatched", [])
            return Emission(
                "matched" if any(new for _, new in created) else "duplicate", [run for run, _ in created]
            )

        return await self.ledger.write(create_all)

    async def _admit(self, source: Source, input: Any) -> Pin:
        pin = await self.programs.pin(source)
        program, definition = await self.programs.load(pin)
        if refusal := await self.programs.refusal(program, definition["entry"], input):
            raise InvalidError("invalid_input", refusal)
        return pin

    async def _pin_or_failure(self, source: Source) -> tuple[Pin, Failure | None]:
        try:
            return await self.programs.pin(source), None
        except LoadError as error:
            return Pin(source.project_id, source.agent_id, source.name, "", ""), error.failure

"""Who is asking, and what they may reach."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from studio.errors import ForbiddenError

if TYPE_CHECKING:
    from studio.operations.workspace import Located, Workspace
    from studio.runtime.records import Project


@dataclass(frozen=True)
class Caller:
    workspace: Workspace
    scope: str | None = None
    """The one project that a session's token is good for. None is the user, who reaches all."""

    def require_full_rights(self) -> None:
        if self.scope is not None:
            raise ForbiddenError(
                "session_token", "A terminal session may not do this. Use the Studio's page."
            )

    def mask(self, text: str) -> str:
        return self.workspace.runtime.vault.mask_text(text)

    def allow(self, project_id: str) -> None:
        if self.scope not in (None, project_id):
            raise outside_project()

    def narrow(self, project_id: str | None) -> str | None:
        """The project to limit a search to, if any."""
        if project_id is None:
            return self.scope
        self.allow(project_id)
        return self.workspace.projects.get(project_id).id

    def project(self, project_id: str) -> Project:
        self.allow(project_id)
        return self.workspace.projects.get(project_id)

    async def agent(self, address: str) -> Located:
        return await self.workspace.locate(address, self.scope)


def outside_project() -> ForbiddenError:
    return ForbiddenError(
        "other_project", "A terminal session reaches only the project that it was started in."
    )

"""Run by the peers' Python: a shell for each WebSocket on the given port."""

import asyncio
import sys

from terminado import TermSocket, UniqueTermManager
from tornado.web import Application


class PromptSocket(TermSocket):
    def open(self, url_component: str | None = None) -> None:
        self.set_nodelay(True)  # Tornado's advice for small messages, and what the Studio does.
        super().open(url_component)


async def serve(port: int) -> None:
    manager = UniqueTermManager(shell_command=["/bin/bash"])
    Application([("/terminal", PromptSocket, {"term_manager": manager})]).listen(port, "127.0.0.1")
    print("listening", flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(serve(int(sys.argv[1])))

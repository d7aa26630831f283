"""The one HTTP client for the Studio and its peer, light enough to leave them the cores."""

import asyncio
import http.client
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from bench.measure import PATIENCE, BenchError, require


@dataclass(frozen=True)
class Client:
    """Each request has its own connection, because a peer that reloads drops those that it has."""

    port: int
    headers: dict[str, str] = field(default_factory=dict)

    def fetch(self, method: str, path: str, body: object = None) -> bytes:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            content = None if body is None else json.dumps(body).encode()
            connection.request(method, path, content, {**self.headers, "Content-Type": "application/json"})
            response = connection.getresponse()
            return _accepted(path, response.status, response.read())
        except http.client.HTTPException as error:
            raise ConnectionError(f"{path} got a broken answer: {error!r}") from error
        finally:
            connection.close()

    def get(self, path: str) -> Any:
        return json.loads(self.fetch("GET", path))

    def post(self, path: str, body: object) -> Any:
        return json.loads(self.fetch("POST", path, body))

    def post_many(self, path: str, body: object, count: int, in_flight: int) -> list[bytes]:
        """The answers, unparsed, so that they can be checked once the clock has stopped."""
        content = json.dumps(body)
        headers = {
            **self.headers,
            "Host": f"127.0.0.1:{self.port}",
            "Content-Type": "application/json",
            "Content-Length": len(content),
            "Connection": "close",
        }
        lines = [f"POST {path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
        request = "\r\n".join([*lines, "", content]).encode()
        answers: list[bytes] = []

        async def keep_one_in_flight(turns: Iterator[int]) -> None:
            for _ in turns:
                answers.append(await self._exchange(path, request))

        async def post_all() -> None:
            turns = iter(range(count))
            await asyncio.gather(*(keep_one_in_flight(turns) for _ in range(in_flight)))

        asyncio.run(post_all())
        return answers

    async def _exchange(self, path: str, request: bytes) -> bytes:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        try:
            writer.write(request)
            answer = await asyncio.wait_for(reader.read(), PATIENCE)
        except TimeoutError:
            raise BenchError(f"Waited {PATIENCE} s for {path}.") from None
        finally:
            writer.close()
        head, _, content = answer.partition(b"\r\n\r\n")
        require(head, f"{path} closed the connection with no answer.")
        chunked = b"transfer-encoding: chunked" in head.lower()
        return _accepted(path, int(head.split()[1]), _join_chunks(content) if chunked else content)


def _accepted(path: str, status: int, content: bytes) -> bytes:
    if status != 200:
        raise BenchError(f"{path} answered {status}: {content[:500].decode(errors='replace')}")
    return content


def _join_chunks(rest: bytes) -> bytes:
    content = b""
    while rest:
        line, _, rest = rest.partition(b"\r\n")
        size = int(line, 16)
        content, rest = content + rest[:size], rest[size + 2 :]
    return content

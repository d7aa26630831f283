"""Calls a target's operations over HTTP, with their own types."""

from __future__ import annotations

import ipaddress
from collections.abc import Awaitable, Callable
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote, urlsplit

from pydantic import ValidationError

from studio.errors import InvalidError, StudioError, UnavailableError
from studio.operations.on_target.catalog import TARGET_OPERATIONS
from studio.operations.registry import Request

if TYPE_CHECKING:
    import httpx

In = TypeVar("In", bound=Request)
Out = TypeVar("Out")

CONNECT_TIMEOUT = 5
READ_TIMEOUT = 15
WRITE_TIMEOUT = 45
_MAY_INSTALL = ("upload", "get_contract", "start_run")


class TargetError(StudioError):
    """A target's refusal, passed on with its status."""

    def __init__(self, code: str, message: str, status: int) -> None:
        super().__init__(code, message)
        self.status = status


class Http:
    """httpx is loaded for the first call, as most launches make none."""

    def __init__(self) -> None:
        self._clients: dict[bool, httpx.AsyncClient] = {}

    async def call(
        self, url: str, key: str, handler: Callable[[Any, In], Awaitable[Out]], request: In
    ) -> Out:
        import httpx

        operation = TARGET_OPERATIONS[handler.__name__]
        fields = request.model_dump(mode="json", by_alias=True)
        path = (
            operation.path.format(id=quote(fields.pop("id"), safe=""))
            if "{id}" in operation.path
            else operation.path
        )
        is_read = operation.method in ("GET", "DELETE")
        data = {"params": {k: v for k, v in fields.items() if v is not None}} if is_read else {"json": fields}
        may_be_long = fields.get("wait") or operation.name in _MAY_INSTALL
        try:
            response = await self._client(_is_loopback(url)).request(
                operation.method,
                url + path,
                headers={"Authorization": f"Bearer {key}"},
                timeout=httpx.Timeout(
                    None if may_be_long else READ_TIMEOUT if is_read else WRITE_TIMEOUT,
                    connect=CONNECT_TIMEOUT,
                ),
                **data,  # type: ignore[arg-type]
            )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise UnavailableError(
                "unreachable", f"{url} did not answer: {str(error) or type(error).__name__}."
            ) from None
        try:
            if response.status_code == 200:
                result: Out = operation.adapter.validate_json(response.content)
                return result
            refusal = response.json()["error"]
            # A 401 from the Studio means its own token, and would sign the page out.
            status = 502 if response.status_code == 401 else response.status_code
            raise TargetError(str(refusal["code"]), str(refusal["message"]), status)
        except (ValidationError, ValueError, KeyError, TypeError):
            message = (
                f"{url} answered {response.status_code}, but not as a Studio server of this version does."
            )
            raise UnavailableError("unreachable", message) from None

    async def close(self) -> None:
        for client in self._clients.values():
            await client.aclose()

    def _client(self, is_loopback: bool) -> httpx.AsyncClient:
        import httpx

        if is_loopback not in self._clients:  # A proxy must not see the key of a plain loopback call.
            limits = httpx.Limits(max_connections=None, max_keepalive_connections=8)
            self._clients[is_loopback] = httpx.AsyncClient(trust_env=not is_loopback, limits=limits)
        return self._clients[is_loopback]


def checked_url(text: str) -> str:
    """A server's address, with no slash at its end. The key may cross a network only under TLS."""
    try:
        parts = urlsplit(text.strip())
        is_valid = (
            parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and text.isprintable()
        )
    except ValueError:
        is_valid = False
    if not is_valid or parts.username is not None or parts.query or parts.fragment:
        raise InvalidError("invalid_url", "Give the server's address, such as https://agents.example.com.")
    url = f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"
    if parts.scheme == "http" and not _is_loopback(url):
        message = "Plain HTTP would send the key and secrets in clear. Use https, or an SSH tunnel."
        raise InvalidError("insecure_url", message)
    return url


@cache
def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

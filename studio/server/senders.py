"""Where other systems deliver to a target. They prove themselves with a signature, not with a key."""

from dataclasses import asdict

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from studio.sdk.values import MAX_PAYLOAD_BYTES
from studio.server.api import read_body
from studio.target.links.hooks import receive_hook
from studio.target.links.store import HOOK_PATH
from studio.target.target import Target
from studio.target.triggers.store import WEBHOOK_PATH
from studio.target.triggers.webhooks import receive_webhook


def sender_routes(target: Target) -> list[Route]:
    async def webhook(request: Request) -> Response:
        body = await read_body(request, MAX_PAYLOAD_BYTES)
        accepted = await receive_webhook(
            target.runtime.ledger, request.path_params["id"], request.headers, body
        )
        return JSONResponse(asdict(accepted))

    async def hook(request: Request) -> Response:
        body = await read_body(request, MAX_PAYLOAD_BYTES)
        answer = await receive_hook(target, headers=request.headers, body=body, **request.path_params)
        return JSONResponse(asdict(answer)) if answer else Response()

    return [Route(WEBHOOK_PATH, webhook, methods=["POST"]), Route(HOOK_PATH, hook, methods=["POST"])]

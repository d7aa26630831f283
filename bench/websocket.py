"""A blocking WebSocket client. A library's thread or event loop would cost as much as a key echo."""

import base64
import os
import socket

from bench.client import Client
from bench.measure import PATIENCE, require

TEXT, BINARY, CLOSE = 1, 2, 8
_FINAL = _MASKED = 0x80
_LONG_LENGTHS = {126: 2, 127: 8}


class WebSocket:
    def __init__(self, client: Client, path: str) -> None:
        self._socket = socket.create_connection(("127.0.0.1", client.port), PATIENCE)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._incoming = self._socket.makefile("rb", 1 << 18)
        headers = {
            **client.headers,
            "Host": f"127.0.0.1:{client.port}",
            "Connection": "Upgrade",
            "Upgrade": "websocket",
            "Sec-WebSocket-Version": "13",
            "Sec-WebSocket-Key": base64.b64encode(os.urandom(16)).decode(),
        }
        lines = [f"GET {path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
        self._socket.sendall("\r\n".join([*lines, "", ""]).encode())
        status = self._incoming.readline()
        require(b" 101 " in status, f"{path} refused a WebSocket: {status!r}")
        while self._incoming.readline().strip():
            pass

    def send(self, kind: int, data: bytes) -> None:
        size = len(data)
        length = bytes([_MASKED | size]) if size < 126 else bytes([_MASKED | 126]) + size.to_bytes(2)
        # A mask of zeros leaves the data as it is.
        self._socket.sendall(bytes([_FINAL | kind]) + length + bytes(4) + data)

    def receive(self) -> bytes:
        """The next message. Neither server splits a message or sends pings."""
        head = self._incoming.read(2)
        require(len(head) == 2 and head[0] != _FINAL | CLOSE, "The server closed the WebSocket.")
        require(head[0] in (_FINAL | TEXT, _FINAL | BINARY), "The server sent a fragment or a ping.")
        size = head[1]
        if size in _LONG_LENGTHS:
            size = int.from_bytes(self._incoming.read(_LONG_LENGTHS[size]))
        return self._incoming.read(size)

    def close(self) -> None:
        self._incoming.close()
        self._socket.close()

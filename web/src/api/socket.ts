import { token } from "./token";

/** A browser cannot set a WebSocket's headers, so the token travels as a subprotocol. */
export function openSocket(path: string): WebSocket {
  const bytes = String.fromCharCode(...new TextEncoder().encode(token.get()));
  const encoded = btoa(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const scheme = location.protocol === "https:" ? "wss" : "ws";
  const socket = new WebSocket(`${scheme}://${location.host}${path}`, ["studio", `bearer.${encoded}`]);
  socket.binaryType = "arraybuffer";
  return socket;
}

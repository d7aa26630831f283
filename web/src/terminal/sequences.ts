import type { IFunctionIdentifier, Terminal } from "@xterm/xterm";
import { copy } from "./clipboard";

const QUERIES: IFunctionIdentifier[] = [
  { final: "c" },
  { prefix: ">", final: "c" },
  { final: "n" },
  { prefix: "?", final: "n" },
  { intermediates: "$", final: "p" },
  { prefix: "?", intermediates: "$", final: "p" },
];
const COLOR_COMMANDS = [4, 10, 11, 12];
const CLIPBOARD_COMMAND = 52;

/** The server answers a program's queries. If viewers did too, each answer would arrive several times. */
export function leaveQueriesToServer({ parser }: Terminal): void {
  for (const query of QUERIES) parser.registerCsiHandler(query, () => true);
  parser.registerDcsHandler({ intermediates: "$", final: "q" }, () => true);
  for (const command of COLOR_COMMANDS) parser.registerOscHandler(command, (data) => data.includes("?"));
}

/** OSC 52 writes the clipboard. Its read form, "?", gets no answer: any program could take a password. */
export function allowProgramsToCopy({ parser }: Terminal): void {
  parser.registerOscHandler(CLIPBOARD_COMMAND, (data) => {
    const text = decode(data.slice(data.indexOf(";") + 1));
    // Of several viewers, only the window in use may write the clipboard.
    if (text && document.hasFocus()) copy(text);
    return true;
  });
}

function decode(base64: string): string | null {
  try {
    return new TextDecoder().decode(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));
  } catch {
    return null;
  }
}

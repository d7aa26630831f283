import type { Terminal } from "@xterm/xterm";
import { toast } from "../ui/toast";

export function copy(text: string): void {
  navigator.clipboard
    .writeText(text)
    .catch(() => toast("Nothing was copied: the browser refused access to the clipboard.", "danger"));
}

/** Pasted text loses its escape characters, which could end a bracketed paste early and run the rest. */
export function guardPaste(terminal: Terminal): void {
  const paste = (event: ClipboardEvent) => {
    event.preventDefault();
    event.stopPropagation();
    const text = event.clipboardData?.getData("text/plain");
    if (text) terminal.paste(text.replaceAll("\x1b", ""));
  };
  terminal.element?.addEventListener("paste", paste, { capture: true });
}

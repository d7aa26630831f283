export const IS_MAC = navigator.userAgent.includes("Macintosh");
export const PALETTE_KEYS = IS_MAC ? "⌘K" : "Ctrl K";
export const TERMINAL_KEYS = "Ctrl `";

export function isInTerminal(target: EventTarget | null): boolean {
  return target instanceof Element && target.closest("[data-terminal]") !== null;
}

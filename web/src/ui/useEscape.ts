import { useEffect, useEffectEvent } from "react";
import { isInTerminal } from "../lib/keys";

const layers: { depth: number; close(): void }[] = [];

addEventListener("keydown", (event) => {
  // Dialogs and menus mark the Escape that they take. In a terminal it belongs to the program.
  if (event.key !== "Escape" || event.defaultPrevented || event.isComposing) return;
  if (isInTerminal(event.target)) return;
  layers
    .toSorted((a, b) => a.depth - b.depth)
    .at(-1)
    ?.close();
});

/** Escape closes the deepest enabled layer: 0 is the map, 1 the agent modal, 2 anything in it. */
export function useEscape(close: () => void, enabled = true, depth = 2): void {
  const onEscape = useEffectEvent(close);
  useEffect(() => {
    if (!enabled) return;
    const layer = { depth, close: () => onEscape() };
    layers.push(layer);
    return () => void layers.splice(layers.indexOf(layer), 1);
  }, [enabled, depth]);
}

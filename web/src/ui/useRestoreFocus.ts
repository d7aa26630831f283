import { useCallback, useState } from "react";

let latestOpeners: (Element | null)[] = [];

/**
 * Remembers what had focus when the component mounted. The function returned gives it back. A dialog may take
 * the place of the one that opened it, so with `isDialog` that one's opener is the next in line.
 */
export function useRestoreFocus({ isDialog = false } = {}): () => void {
  const [openers] = useState(() => {
    const active = document.activeElement;
    // A menu's item is gone by then, so its trigger stands in.
    const trigger = active?.closest("[role=menu]")?.getAttribute("aria-labelledby");
    const own = trigger ? document.getElementById(trigger) : active;
    if (!isDialog) return [own];
    latestOpeners = [own, ...(active?.closest("[role=dialog][data-state]") ? latestOpeners : [])];
    return latestOpeners;
  });
  return useCallback(() => {
    const isUnclaimed = document.activeElement === document.body;
    const opener = openers.find((each) => each?.isConnected);
    if (isUnclaimed && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  }, [openers]);
}

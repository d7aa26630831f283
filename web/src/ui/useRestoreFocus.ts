import { useCallback, useState } from "react";

/** Remembers what had focus when the component mounted. The function returned gives it back. */
export function useRestoreFocus(): () => void {
  const [opener] = useState(() => {
    const active = document.activeElement;
    // A menu's item is gone by then, so its trigger stands in.
    const trigger = active?.closest("[role=menu]")?.getAttribute("aria-labelledby");
    return trigger ? document.getElementById(trigger) : active;
  });
  return useCallback(() => {
    const isUnclaimed = document.activeElement === document.body;
    if (isUnclaimed && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  }, [opener]);
}

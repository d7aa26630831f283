import { type FocusEvent, useEffect, useRef } from "react";

/** Props for a container. When the control in it that had focus goes away, `fallback` in it takes over. */
export function useKeepFocus(fallback: string): { onFocus(event: FocusEvent): void } {
  const last = useRef<{ container: Element; control: Element }>(null);
  useEffect(() => {
    if (!last.current || last.current.control.isConnected) return;
    const { container } = last.current;
    last.current = null;
    if (document.activeElement === document.body) container.querySelector<HTMLElement>(fallback)?.focus();
  });
  return {
    onFocus({ currentTarget: container, target: control }) {
      // React also passes on focus from the container's dialogs, which give it back themselves.
      if (container.contains(control)) last.current = { container, control };
    },
  };
}

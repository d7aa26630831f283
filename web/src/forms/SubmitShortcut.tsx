import { useEffect, useRef } from "react";
import styles from "./SubmitShortcut.module.css";

const MODIFIER = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";

/** Makes Ctrl or Cmd with Enter send the form that it is in, even from a multi-line box, and says so. */
export function SubmitShortcut() {
  const hint = useRef<HTMLSpanElement>(null);
  useEffect(() => {
    const form = hint.current?.closest("form");
    function submit(event: KeyboardEvent) {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
      event.preventDefault();
      if (!event.repeat) form?.requestSubmit();
    }
    form?.addEventListener("keydown", submit);
    return () => form?.removeEventListener("keydown", submit);
  }, []);
  return (
    <span ref={hint} className={styles.hint}>
      <kbd>{MODIFIER}</kbd> <kbd>Enter</kbd>
    </span>
  );
}

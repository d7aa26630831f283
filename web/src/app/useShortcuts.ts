import { useEffect } from "react";
import { toggleTerminal } from "../dock/sessions";
import { isInTerminal } from "../lib/keys";
import { route } from "../route/route";
import { closeDialog, openDialog, shownDialog } from "./dialogs";

function actionFor(event: KeyboardEvent): (() => void) | undefined {
  if (event.altKey || event.shiftKey) return;
  // Shells and editors use Ctrl+K, so in a terminal it is theirs.
  if (event.key === "k" && (event.metaKey || (event.ctrlKey && !isInTerminal(event.target)))) {
    return shownDialog.get()?.name === "palette" ? closeDialog : () => openDialog({ name: "palette" });
  }
  const { project } = route.get();
  if (event.ctrlKey && event.code === "Backquote" && project && !shownDialog.get()) {
    return () => toggleTerminal(project);
  }
}

function onKeyDown(event: KeyboardEvent) {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat) action();
}

export function useShortcuts(): void {
  useEffect(() => {
    addEventListener("keydown", onKeyDown, true);
    return () => removeEventListener("keydown", onKeyDown, true);
  }, []);
}

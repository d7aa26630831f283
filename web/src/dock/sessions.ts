import { api } from "../api/client";
import { adopt, studioState } from "../api/events";
import type { SessionInfo } from "../api/types";
import { navigate, route } from "../route/route";
import { toastError } from "../ui/toast";

/** For each project, the session that its dock showed last. */
const lastShown = new Map<string, string>();
route.listen(() => {
  const { project, session } = route.get();
  if (project && session) lastShown.set(project, session);
});

function sessionsOf(project: string): SessionInfo[] {
  return studioState.get()?.sessions.filter((each) => each.project === project) ?? [];
}

export function showSession({ id, project }: SessionInfo): void {
  navigate({ project, session: id });
  // A terminal that is still loading takes focus over from its panel.
  requestAnimationFrame(() => {
    const panel = document.querySelector<HTMLElement>(`[data-terminal="${CSS.escape(id)}"]`);
    (panel?.querySelector("textarea") ?? panel)?.focus();
  });
}

export function startSession(project: string, kind: string): void {
  api
    .post("/api/sessions", { project, kind })
    .then((session) => {
      adopt("sessions", session);
      showSession(session);
    })
    .catch(toastError);
}

export function endSession({ id }: SessionInfo): void {
  api.post("/api/sessions/{id}/end", { id }).catch(toastError);
}

export function removeSession({ id, project }: SessionInfo): void {
  if (route.get().session === id) {
    const other = sessionsOf(project).findLast((each) => each.id !== id);
    navigate(other ? { session: other.id } : { session: null, dock: null }, { replace: true });
  }
  api.delete("/api/sessions/{id}", { id }).catch(toastError);
}

/** Shows the running session that was seen last, or starts a shell. */
export function showTerminal(project: string): void {
  const running = sessionsOf(project).filter((each) => each.status === "running");
  const session = running.find((each) => each.id === lastShown.get(project)) ?? running.at(-1);
  if (session) showSession(session);
  else startSession(project, "shell");
}

export function hideTerminal(): void {
  navigate({ session: null, dock: null });
}

export function toggleTerminal(project: string): void {
  if (sessionsOf(project).some((each) => each.id === route.get().session)) hideTerminal();
  else showTerminal(project);
}

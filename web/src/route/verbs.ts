import { navigate, type Route, route } from "./route";

/** Goes to something in the map's area, which a full-size terminal would hide. */
function show(change: Partial<Route>) {
  navigate(route.get().dock === "full" ? { ...change, dock: null } : change);
}

export function openProject(project: string): void {
  show({ project, agent: null });
}

export function pickAgent(project: string, agent: string): void {
  show({ project, pick: agent, agent: null });
}

export function openAgent(project: string, agent: string, inside: Partial<Route> = {}): void {
  show({ project, pick: agent, agent, via: [], ...inside });
}

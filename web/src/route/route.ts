import { createStore, useStore } from "../lib/store";

const TABS = ["canvas", "runs", "secrets"] as const;
const DOCKS = ["below", "beside", "full"] as const;

export type Tab = (typeof TABS)[number];
export type Dock = (typeof DOCKS)[number];

/** Everything that a reload or Back brings back. It lives in the query string. */
export interface Route {
  project: string | null;
  /** The id of the agent picked on the map. */
  pick: string | null;
  /** The id of the agent whose modal is open. */
  agent: string | null;
  /** The agents that the open one was reached through, outermost first. */
  via: string[];
  tab: Tab;
  step: string | null;
  run: string | null;
  /** An index into the run's attempts. */
  attempt: number | null;
  /** The session shown in the dock, which is closed without one. */
  session: string | null;
  /** Null stands for the place that the user chose last. */
  dock: Dock | null;
}

function parse(search: string): Route {
  const query = new URLSearchParams(search);
  const text = (name: keyof Route) => query.get(name) || null;
  const attempt = text("attempt");
  return {
    project: text("project"),
    pick: text("pick"),
    agent: text("agent"),
    via: query.getAll("via"),
    tab: TABS.find((each) => each === text("tab")) ?? "canvas",
    step: text("step"),
    run: text("run"),
    attempt: attempt && /^\d+$/.test(attempt) ? Number(attempt) : null,
    session: text("session"),
    dock: DOCKS.find((each) => each === text("dock")) ?? null,
  };
}

function format(route: Route): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(route)) {
    if (value === null || (name === "tab" && value === "canvas")) continue;
    for (const each of [value].flat()) query.append(name, String(each));
  }
  const text = query.toString();
  return text && `?${text}`;
}

const BLANK = parse("");
/** What loses its meaning when a field changes, outermost first. */
const DEPENDENTS: [keyof Route, (keyof Route)[]][] = [
  ["project", ["pick", "agent", "session"]],
  ["agent", ["via", "tab", "step", "run"]],
  ["run", ["attempt"]],
];

export const route = createStore(parse(location.search));
addEventListener("popstate", () => route.set(parse(location.search)));

/** Changes the fields given, and resets those that depend on them. `replace` adds no step for Back. */
export function navigate(change: Partial<Route>, { replace = false } = {}): void {
  const before = route.get();
  const next = { ...before, ...change };
  for (const [field, dependents] of DEPENDENTS) {
    if (next[field] === before[field]) continue;
    for (const each of dependents) if (!(each in change)) Object.assign(next, { [each]: BLANK[each] });
  }
  const search = format(next);
  if (search === format(before)) return;
  history[replace ? "replaceState" : "pushState"](null, "", location.pathname + search);
  route.set(next);
}

export function useRoute(): Route {
  return useStore(route);
}

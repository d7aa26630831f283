import { useSyncExternalStore } from "react";
import { createStore } from "../lib/store";
import { createRefresher } from "../runs/refresher";
import { type ApiError, api, asApiError } from "./client";
import { mapChanges, reconnects, studioState } from "./events";
import { currentTarget } from "./targets";
import type { Deployment, Standing } from "./types";

interface Standings {
  /** By the agent's id. Null until the current target's are in. */
  agents: Map<string, Standing> | null;
  /** The names of live agents that came from the project, and are no longer in it. */
  sourceless: string[];
  error: ApiError | null;
}

const UNKNOWN: Standings = { agents: null, sourceless: [], error: null };

/** Where one project's agents stand on the current target, kept current while any view shows it. */
class LiveStandings {
  readonly store = createStore(UNKNOWN);
  private viewers = 0;

  constructor(private readonly project: string) {}

  watch = (listener: () => void) => {
    const stop = this.store.listen(listener);
    if (++this.viewers === 1) this.refresh();
    return () => {
      this.viewers -= 1;
      stop();
    };
  };

  refresh = createRefresher(async () => {
    if (this.viewers === 0) return;
    const target = seen.id;
    try {
      const answer = await api.get("/api/projects/{id}/deployments", { id: this.project, target });
      const { agents } = answer;
      const sourceless = answer.sourceless.map((each) => each.agent);
      const isSame =
        JSON.stringify([agents, sourceless]) === JSON.stringify(this.listed()) && !this.store.get().error;
      if (target !== seen.id || isSame) return;
      this.store.set({ agents: new Map(agents.map((each) => [each.agent, each])), sourceless, error: null });
    } catch (error) {
      if (target === seen.id) this.store.set({ ...this.store.get(), error: asApiError(error) });
    }
  });

  private listed() {
    const { agents, sourceless } = this.store.get();
    return agents && [[...agents.values()], sourceless];
  }
}

const projects = new Map<string, LiveStandings>();
let seen = { id: "prod", stamp: "" };

function refreshAll() {
  for (const live of projects.values()) live.refresh();
}

export function refreshStandings(project: string): void {
  projects.get(project)?.refresh();
}

studioState.listen(() => {
  const state = studioState.get();
  const before = seen;
  if (state) seen = currentTarget(state);
  if (seen.id !== before.id) for (const live of projects.values()) live.store.set(UNKNOWN);
  if (seen.id !== before.id || seen.stamp !== before.stamp) refreshAll();
});
mapChanges.listen(refreshStandings);
reconnects.listen(refreshAll);
// A change to a data file makes a new revision, and no map message.
addEventListener("focus", refreshAll);

export function liveStandings(project: string): LiveStandings {
  const live = projects.get(project) ?? new LiveStandings(project);
  projects.set(project, live);
  return live;
}

export function useStandings(project: string): Standings {
  const live = liveStandings(project);
  return useSyncExternalStore(live.watch, live.store.get);
}

/** What the target has of this very agent. */
export function ownDeployment(standing: Standing | undefined): Deployment | null {
  return standing && standing.state !== "taken" ? standing.deployment : null;
}

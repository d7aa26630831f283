import { useCallback, useMemo, useSyncExternalStore } from "react";
import { type Agent, addressOf, type Project } from "../api/types";
import { NO_RUN, type RunState, runState, watchRun } from "./liveRun";
import { LiveRuns, type RunsState } from "./liveRuns";

/** A run with its attempts, kept current. */
export function useRun(id: string | null): RunState {
  const watch = useCallback((listener: () => void) => (id ? watchRun(id, listener) : () => {}), [id]);
  return useSyncExternalStore(watch, () => (id ? runState(id) : NO_RUN));
}

/** An agent's runs, newest first, kept current. */
export function useRuns(project: Project, agent: Agent): RunsState & { loadMore(): void } {
  const address = addressOf(project, agent);
  const live = useMemo(
    () => new LiveRuns(project.id, agent.name, address),
    [project.id, agent.name, address],
  );
  return { ...useSyncExternalStore(live.watch, live.get), loadMore: live.loadMore };
}

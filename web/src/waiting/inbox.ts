import { type ApiError, api, asApiError } from "../api/client";
import { reconnects, runChanges, studioState } from "../api/events";
import type { Schemas } from "../api/types";
import { createStore, useStore } from "../lib/store";
import { createRefresher } from "../runs/refresher";

type Inbox = Schemas["Inbox"];

const MOST_LISTED = 200;

const store = createStore<{ inbox: Inbox | null; error: ApiError | null }>({ inbox: null, error: null });
/** The runs that were heard to pause, which the list may not have yet. */
const paused = new Set<string>();
let places = "";

export const refreshInbox = createRefresher(async () => {
  try {
    const inbox = await api.get("/api/waiting", { limit: MOST_LISTED });
    const unheard = store.get().inbox?.runs.filter(({ run }) => inbox.unreachable.includes(run.target));
    store.set({ inbox: { ...inbox, runs: [...inbox.runs, ...(unheard ?? [])] }, error: null });
  } catch (error) {
    store.set({ ...store.get(), error: asApiError(error) });
  }
});

runChanges.listen(({ id, status }) => {
  const wasPaused = paused.delete(id) || store.get().inbox?.runs.some(({ run }) => run.id === id);
  if (status === "paused") paused.add(id);
  if (wasPaused || status === "paused") refreshInbox();
});
reconnects.listen(refreshInbox);
studioState.listen(() => {
  const { targets = [], projects = [] } = studioState.get() ?? {};
  const before = places;
  places = JSON.stringify([targets.map(({ id, problem }) => [id, !problem]), projects.map(({ id }) => id)]);
  if (places !== before) refreshInbox();
});

/** The runs that wait for an answer, everywhere. Those on a silent target are the last known. */
export const useInbox = () => useStore(store);

export const waitingCount = ({ runs }: Inbox) => `${runs.length}${runs.length >= MOST_LISTED ? "+" : ""}`;

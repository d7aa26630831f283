const SHORTEST_REST_MS = 30;
const LONGEST_REST_MS = 1000;

/**
 * Returns a function that asks for `load` to run. Loads never overlap, so an old answer never wins. Each is
 * followed by a rest as long as it took, so that following a large run leaves time for everything else.
 */
export function createRefresher(load: () => Promise<void>): () => void {
  let wanted = false;
  let busy = false;
  return async () => {
    wanted = true;
    if (busy) return;
    busy = true;
    while (wanted) {
      wanted = false;
      const began = performance.now();
      await load();
      const rest = Math.min(Math.max(performance.now() - began, SHORTEST_REST_MS), LONGEST_REST_MS);
      await new Promise((resolve) => setTimeout(resolve, rest));
    }
    busy = false;
  };
}

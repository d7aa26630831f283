import { useCallback, useEffect, useEffectEvent, useState } from "react";
import { type ApiError, asApiError } from "./client";
import { useReconnect } from "./events";

export interface Query<T> {
  data: T | null;
  error: ApiError | null;
  /** Fetches again, keeping `data` on screen meanwhile. */
  reload(): void;
}

/** Fetches when `key` changes and after a reconnect. A null key fetches nothing. */
export function useQuery<T>(key: string | null, load: (signal: AbortSignal) => Promise<T>): Query<T> {
  const [answer, setAnswer] = useState<{ key: string; data: T | null; error: ApiError | null }>();
  const [round, setRound] = useState(0);
  const reload = useCallback(() => setRound((each) => each + 1), []);
  const fetchNow = useEffectEvent(load);
  useReconnect(reload);

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new round is what asks for a new fetch.
  useEffect(() => {
    if (key === null) return;
    const abort = new AbortController();
    fetchNow(abort.signal).then(
      (data) => abort.signal.aborted || setAnswer({ key, data, error: null }),
      (error) => abort.signal.aborted || setAnswer({ key, data: null, error: asApiError(error) }),
    );
    return () => abort.abort();
  }, [key, round]);

  const current = answer?.key === key ? answer : undefined;
  return { data: current?.data ?? null, error: current?.error ?? null, reload };
}

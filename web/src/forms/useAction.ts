import { useRef, useState } from "react";
import { type ApiError, asApiError } from "../api/client";

interface Action<A extends unknown[]> {
  /** Does nothing while the last call is under way, so that a double press sends once. */
  run(...args: A): Promise<void>;
  busy: boolean;
  error: ApiError | null;
  clearError(): void;
}

export function useAction<A extends unknown[]>(act: (...args: A) => Promise<unknown>): Action<A> {
  const underWay = useRef(false);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<ApiError | null>(null);

  async function run(...args: A) {
    if (underWay.current) return;
    underWay.current = true;
    setBusy(true);
    setError(null);
    try {
      await act(...args);
    } catch (caught) {
      setError(asApiError(caught));
    }
    underWay.current = false;
    setBusy(false);
  }

  return { run, busy, error, clearError: () => setError(null) };
}

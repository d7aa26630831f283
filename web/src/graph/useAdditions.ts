import { useEffect, useRef, useState } from "react";

const HIGHLIGHT_MS = 2500;
const NONE: ReadonlySet<string> = new Set();

/** The ids that the last change brought, for a moment. Those there from the start are never among them. */
export function useAdditions(ids: string[]): ReadonlySet<string> {
  const known = useRef(ids);
  const [added, setAdded] = useState(NONE);

  useEffect(() => {
    const before = new Set(known.current);
    known.current = ids;
    const fresh = ids.filter((id) => !before.has(id));
    if (fresh.length) setAdded((current) => new Set([...current, ...fresh]));
  }, [ids]);

  useEffect(() => {
    if (added === NONE) return;
    const timer = setTimeout(() => setAdded(NONE), HIGHLIGHT_MS);
    return () => clearTimeout(timer);
  }, [added]);

  return added;
}

import { useEffect, useEffectEvent } from "react";
import { createStore } from "../lib/store";
import { route } from "../route/route";

const requested = createStore<string | null>(null);

// A request that outlived its modal would run the agent the next time that it was merely opened.
route.listen(() => {
  if (route.get().agent !== requested.get()) requested.set(null);
});

/** Presses Run locally in the open agent's modal, now or as soon as the button is there. */
export function requestRun(agentId: string): void {
  requested.set(agentId);
}

export function useRunRequests(agentId: string, press: () => void): void {
  const onRequest = useEffectEvent(press);
  useEffect(() => {
    function take() {
      if (requested.get() !== agentId) return;
      requested.set(null);
      onRequest();
    }
    take();
    return requested.listen(take);
  }, [agentId]);
}

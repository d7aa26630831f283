import { type ComponentType, type ReactNode, useEffect } from "react";
import { createStore, useStore } from "../lib/store";
import { Loading } from "./Spinner";

/** Loads a component's code when it is first drawn. Unlike `lazy`, this holds no fallback on screen for 300 ms. */
export function onDemand<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  fallback: ReactNode = <Loading label="Loading…" />,
) {
  const result = createStore<{ Component: ComponentType<Props> } | { error: unknown } | null>(null);
  // biome-ignore lint/correctness/noComponentHookFactories: it is called once for each part, at module level.
  return function OnDemand(props: Props) {
    const loaded = useStore(result);
    useEffect(() => {
      if (result.get()) return;
      load().then(
        (Component) => result.set({ Component }),
        (error) => result.set({ error }),
      );
    }, []);
    if (loaded && "error" in loaded) throw loaded.error;
    return loaded ? <loaded.Component {...props} /> : fallback;
  };
}

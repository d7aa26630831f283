import { useEffect, useState } from "react";
import { fontsLoaded } from "./measure";

interface Arranged<Model, Result> {
  model: Model;
  layout: Result;
}

/** Lays `model` out. The last model and its layout stay on screen until the next pair is ready. */
export function useLayout<Model, Result>(model: Model, arrange: (model: Model) => Promise<Result>) {
  const [arranged, setArranged] = useState<Arranged<Model, Result> | null>(null);
  const [error, setError] = useState<string | null>(null);
  const [round, setRound] = useState(0);

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new round is what asks for another try.
  useEffect(() => {
    let isCurrent = true;
    setError(null);
    fontsLoaded()
      .then(() => arrange(model))
      .then(
        (layout) => isCurrent && setArranged({ model, layout }),
        (failure: Error) => isCurrent && setError(failure.message),
      );
    return () => {
      isCurrent = false;
    };
  }, [model, arrange, round]);

  return { arranged, error, retry: () => setRound(round + 1) };
}

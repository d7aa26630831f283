import { studioState, useStudioState } from "./events";
import type { RunSummary, State, Target } from "./types";

export const LOCAL = "local";
export const MACHINE = "machine";

export function currentTarget({ targets }: State): Target {
  const current = targets.find((each) => each.is_current);
  if (!current) throw new Error("The Studio has no current target.");
  return current;
}

/** What production means just now. Calls name it by its id, so that they go where the page said. */
export function useTarget(): Target {
  return currentTarget(useStudioState());
}

export function targetName(id: string): string {
  return studioState.get()?.targets.find((each) => each.id === id)?.name ?? id;
}

/** Why a run cannot be acted on just now, if that is so. */
export function useOutOfReach(run: RunSummary): string | null {
  const target = useStudioState().targets.find((each) => each.id === run.target);
  return target ? outOfReach(target) : null;
}

/** Why nothing can be done on the target, if that is so. */
export function outOfReach(target: Target): string | null {
  return target.problem && `${target.name} cannot be reached. ${target.problem}`;
}

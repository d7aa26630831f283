/** A target's newest runs, kept for as long as the tab is open, for when the target stops answering. */

import { LOCAL } from "../api/targets";
import type { RunSummary } from "../api/types";

const keyOf = (target: string, address: string) => `studio.runs ${target} ${address}`;

export function rememberRuns(target: string, address: string, runs: RunSummary[] | undefined): void {
  if (target === LOCAL || !runs?.length) return;
  try {
    sessionStorage.setItem(keyOf(target, address), JSON.stringify(runs));
  } catch {
    // With storage refused or full, a silent target just shows no runs.
  }
}

export function recallRuns(target: string, address: string): RunSummary[] | null {
  try {
    return JSON.parse(sessionStorage.getItem(keyOf(target, address)) ?? "null");
  } catch {
    return null;
  }
}

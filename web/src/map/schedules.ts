import { ownDeployment } from "../api/standings";
import type { Agent, Standing } from "../api/types";

/** When an agent starts by itself, in words: as the target has it, or else as its code declares it. */
export function schedulesOf(agent: Agent, standing: Standing | undefined): string[] {
  const deployment = ownDeployment(standing);
  if (!deployment?.revision) {
    const declared = agent.triggers.filter((each) => each.kind === "schedule");
    return declared.map(({ value, timezone }) => `${value} (${timezone ?? "UTC"}), once deployed`);
  }
  return (deployment.triggers ?? [])
    .filter(({ kind, next_fire }) => kind === "schedule" || (kind === "once" && next_fire))
    .map(({ label, paused }) => (paused ? `Paused: ${label}` : label));
}

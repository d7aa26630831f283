import { Boxes, CircleHelp, Flag, LogIn, type LucideIcon, Pause, TriangleAlert } from "lucide-react";
import type { Agent, Step } from "../api/types";

export interface Trait {
  label: string;
  icon: LucideIcon;
  holds(step: Step, agent: Agent): boolean;
}

/** Each has an icon of its own, so that none is told by colour alone. */
export const TRAITS: Trait[] = [
  { label: "Entry", icon: LogIn, holds: (step, agent) => agent.entry.includes(step.name) },
  { label: "Starts an agent", icon: Boxes, holds: (step) => childOf(step) !== undefined },
  { label: "Pauses", icon: Pause, holds: (step) => step.pause !== null },
  { label: "Can fail", icon: TriangleAlert, holds: (step) => step.can_fail },
  { label: "Terminal", icon: Flag, holds: (step) => step.terminal },
  { label: "Next step unresolved", icon: CircleHelp, holds: (step) => step.unresolved },
];

export function traitsOf(step: Step, agent: Agent): Trait[] {
  return TRAITS.filter((trait) => trait.holds(step, agent));
}

/** The id of the first agent or subgraph that the step starts. */
export function childOf(step: Step): string | undefined {
  return step.calls.find((call) => call.agent)?.agent ?? undefined;
}

import { Box, type LucideIcon, Workflow, Zap } from "lucide-react";
import type { Agent } from "../api/types";
import { count } from "../lib/text";

const FRAMEWORKS: Record<string, string | null> = { sdk: null, langgraph: "LangGraph" };

/** The framework that the agent is written for. Null for the Studio's own SDK. */
export function frameworkOf(agent: Agent): string | null {
  const known = FRAMEWORKS[agent.kind];
  return known === undefined ? agent.kind : known;
}

export function iconOf(agent: Agent): LucideIcon {
  if (frameworkOf(agent)) return Workflow;
  return agent.triggers.length ? Zap : Box;
}

export function summaryOf(agent: Agent): string {
  return [count(agent.steps.length, "step"), frameworkOf(agent)].filter(Boolean).join(" · ");
}

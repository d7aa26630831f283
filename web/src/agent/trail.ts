import { navigate, type Route, route } from "../route/route";

/** Where each agent was left for a child, so that going back finds it as it was. */
const leftAt = new Map<string, Pick<Route, "step" | "run">>();

export function openChild(child: string, childRun: string | null): void {
  const { agent, via, step, run } = route.get();
  if (!agent) return;
  leftAt.set(agent, { step, run });
  navigate({ agent: child, via: [...via, agent], step: null, run: childRun });
}

/** Goes back to the agent at `index` of the route's `via`. */
export function returnTo(index: number): void {
  const { via } = route.get();
  const agent = via[index];
  if (agent) navigate({ agent, via: via.slice(0, index), ...leftAt.get(agent) });
}

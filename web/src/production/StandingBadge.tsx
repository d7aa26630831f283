import { useStandings } from "../api/standings";
import { useTarget } from "../api/targets";
import type { Agent, Project } from "../api/types";
import { Badge } from "../ui/Badge";
import { explain, STAGES, stageLabel, stageOf } from "./standing";

export function StandingBadge({ project, agent }: { project: Project; agent: Agent }) {
  const target = useTarget();
  const { agents } = useStandings(project.id);
  const stage = stageOf(agent, agents);
  if (!stage) return null;
  const { tone, icon } = STAGES[stage];
  return (
    <Badge
      tone={target.problem ? "neutral" : tone}
      icon={icon}
      title={explain(agents?.get(agent.id), target)}
    >
      {stageLabel(stage, target.problem !== null)}
    </Badge>
  );
}

import { TriangleAlert } from "lucide-react";
import { api } from "../api/client";
import { useStandings } from "../api/standings";
import { useTarget } from "../api/targets";
import type { Project } from "../api/types";
import { Button } from "../ui/Button";
import { Menu, MenuItem, MenuLabel } from "../ui/Menu";
import { toastError } from "../ui/toast";

/** Agents that still run in production after their source was renamed or deleted. They are on no map. */
export function Sourceless({ project }: { project: Project }) {
  const target = useTarget();
  const { sourceless } = useStandings(project.id);
  if (sourceless.length === 0) return null;
  const undeploy = (agent: string) => api.delete("/api/deployments", { agent, target: target.id });
  return (
    <Menu
      trigger={
        <Button variant="ghost" size="small" icon={TriangleAlert}>
          {sourceless.length} live without source
        </Button>
      }
    >
      <MenuLabel>Renamed or deleted here, and still live on {target.name}</MenuLabel>
      {sourceless.map((agent) => (
        <MenuItem key={agent} danger onSelect={() => undeploy(agent).catch(toastError)}>
          Undeploy {agent}
        </MenuItem>
      ))}
    </Menu>
  );
}

import { useMap } from "../api/maps";
import type { Project, RunSummary } from "../api/types";
import { navigate, route } from "../route/route";
import { Button } from "../ui/Button";
import { shortId, shownStatus } from "./describe";
import { useRun } from "./hooks";
import styles from "./RunLink.module.css";
import { StatusIcon, statusLabel } from "./RunStatusBadge";

/** Opens another run in its own agent's modal. */
export function RunLink({ project, run }: { project: Project; run: RunSummary }) {
  const { map } = useMap(run.project);
  const agent = map?.agents.find((each) => each.name === run.agent);
  const status = shownStatus(run);

  function open() {
    if (!agent) return;
    const { agent: here, via } = route.get();
    const back = via.indexOf(agent.id);
    const staysPut = agent.id === here && run.project === project.id;
    const trail = staysPut ? via : via.slice(0, Math.max(back, 0));
    navigate({ project: run.project, agent: agent.id, via: trail, tab: "runs", run: run.id });
  }

  return (
    <Button
      className={styles.link}
      variant="ghost"
      disabledReason={map && !agent && `${run.agent} is no longer on the map.`}
      onClick={open}
    >
      <StatusIcon status={status} />
      <span className={styles.agent}>{run.agent}</span>
      <code>{shortId(run.id)}</code>
      <span className={styles.status}>{statusLabel(status)}</span>
    </Button>
  );
}

export function RunLinkById({ project, id }: { project: Project; id: string }) {
  const { run, error } = useRun(id);
  return run ? <RunLink project={project} run={run} /> : <p className={styles.pending}>{error?.message}</p>;
}

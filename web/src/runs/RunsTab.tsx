import { CircleAlert, Play } from "lucide-react";
import { useEffect } from "react";
import { useStandings } from "../api/standings";
import { useTarget } from "../api/targets";
import type { Agent, Project } from "../api/types";
import { Unreachable } from "../production/Unreachable";
import { navigate, useRoute } from "../route/route";
import { Button } from "../ui/Button";
import { Choices } from "../ui/Choices";
import { EmptyState } from "../ui/EmptyState";
import { Notice } from "../ui/Notice";
import { Loading } from "../ui/Spinner";
import { useRun, useRuns } from "./hooks";
import { refreshRun } from "./liveRun";
import { RunList } from "./RunList";
import styles from "./RunsTab.module.css";
import { RunView } from "./RunView";
import { requestRun } from "./requests";

const FILTERS = [
  [null, "All"],
  ["local", "Local"],
  ["prod", "Production"],
] as const;

export function RunsTab({ project, agent }: { project: Project; agent: Agent }) {
  const { run: picked, where } = useRoute();
  const { runs, error, hasMore, loadMore } = useRuns(project, agent, where);
  const target = useTarget();
  const isOnTarget = useStandings(project.id).agents?.has(agent.id);
  const newest = runs?.[0]?.id;

  useEffect(() => {
    if (!picked && newest) navigate({ run: newest }, { replace: true });
  }, [picked, newest]);

  if (!runs && error)
    return <Failed title="The runs could not be read" message={error.message} retry={loadMore} />;
  if (!runs) return <Loading label="Reading runs" />;
  if (runs.length === 0 && !picked && !where && !error && !(isOnTarget && target.problem))
    return <NoRuns agent={agent} />;
  return (
    <div className={styles.tab}>
      {isOnTarget && where !== "local" && <Unreachable target={target} className={styles.silent} />}
      <div className={styles.columns}>
        <div className={styles.list}>
          {(isOnTarget || where) && (
            <div className={styles.filter}>
              <Choices
                label="Show runs"
                choices={FILTERS}
                value={where}
                onChange={(next) => navigate({ where: next, run: null })}
              />
            </div>
          )}
          {error && <Notice className={styles.notice}>{error.message}</Notice>}
          {runs.length > 0 ? (
            <RunList runs={runs} picked={picked} onMore={hasMore ? loadMore : null} />
          ) : (
            <p className={styles.none}>No runs here yet.</p>
          )}
        </div>
        {picked && <PickedRun key={picked} project={project} id={picked} />}
      </div>
    </div>
  );
}

function PickedRun({ project, id }: { project: Project; id: string }) {
  const { run, error } = useRun(id);
  if (run) return <RunView project={project} run={run} fetchError={error} />;
  if (!error) return <Loading label="Reading the run" />;
  if (error.status !== 404) {
    return <Failed title="The run could not be read" message={error.message} retry={() => refreshRun(id)} />;
  }
  const action = <Button onClick={() => navigate({ run: null })}>Show the newest run</Button>;
  return (
    <EmptyState icon={CircleAlert} title="There is no such run" action={action} failed>
      The link may come from another Studio.
    </EmptyState>
  );
}

function Failed({ title, message, retry }: { title: string; message: string; retry(): void }) {
  return (
    <EmptyState icon={CircleAlert} title={title} action={<Button onClick={retry}>Try again</Button>} failed>
      {message}
    </EmptyState>
  );
}

function NoRuns({ agent }: { agent: Agent }) {
  if (!agent.runnable) {
    return (
      <EmptyState icon={Play} title="No runs">
        The Studio can map this kind of agent, but cannot run it. Run it with its own tools in a terminal.
      </EmptyState>
    );
  }
  const action = <Button onClick={() => requestRun(agent.id)}>Start the first run</Button>;
  return (
    <EmptyState icon={Play} title="No runs yet" action={action}>
      Run {agent.name} to see each step's input, output and logs here.
    </EmptyState>
  );
}
